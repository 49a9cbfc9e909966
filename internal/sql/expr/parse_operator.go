package expr

import (
	"errors"
	"fmt"
)

// expression reads operands and the operators between them that bind at least as tightly as level.
func (p *parser) expression(level int) *Node {
	// One level of the tree can take two calls: an operator's, and a bracket's.
	p.depth++
	if p.depth > 2*maxDepth {
		p.fail(p.peek(0), errTooDeep)
	}
	left := p.placed(p.peek(0), p.prefixed())
	for last := 0; infixLevels[p.peek(0).key] >= level && !p.atAlias(); {
		t := p.peek(0)
		if last == levelCompare && infixLevels[t.key] == levelCompare {
			p.fail(t, errors.New("comparisons do not chain; write a < b AND b < c"))
		}
		last = infixLevels[t.key]
		left = p.placed(t, p.infix(left, last))
	}
	p.depth--
	return left
}

func (p *parser) prefixed() *Node {
	switch key := p.peek(0).key; key {
	case "not":
		p.next()
		return p.node(formNot, "", p.expression(levelNot))
	case "-", "+":
		p.next()
		return p.node(formSign, key, p.expression(levelSign))
	}
	return p.operand()
}

// infixCalls are the operators that stand for a function.
var infixCalls = map[string]string{
	"^": "pow", "~": "regexp_full_match", "!~": "regexp_full_match", "->": "json_extract", "->>": "json_extract_string",
}

func (p *parser) negate(n *Node) *Node {
	if n.form == formCall || n.form == formExtension || n.form == formNot {
		return p.node(formNot, "", n)
	}
	n.negated = true
	return n
}

func (p *parser) infix(left *Node, level int) *Node {
	if level == levelMatch {
		if p.accept("not", "null") {
			return p.negate(p.node(formIs, "null", left))
		}
		if p.accept("not") {
			return p.negate(p.match(left))
		}
		return p.match(left)
	}
	t := p.next()
	if name, ok := infixCalls[t.key]; ok {
		n := p.node(formCall, name, left, p.expression(level+1))
		if t.key == "!~" {
			return p.negate(n)
		}
		return n
	}
	switch level {
	case levelOperand:
		return p.postfix(left, t.key)
	case levelZone:
		p.expect("time")
		p.expect("zone")
		return p.node(formCall, "timezone", p.expression(level+1), left)
	case levelIs:
		if t.key == "is" {
			return p.is(left)
		}
		n := p.node(formIs, "null", left)
		n.negated = t.key == "notnull"
		return n
	case levelCompare:
		if n := p.quantified(left, t.key); n != nil {
			return n
		}
		return p.node(formCompare, t.key, left, p.expression(level+1))
	case levelSum, levelProduct:
		p.arithmetic++
		if p.arithmetic > maxArithmetic {
			p.fail(t, fmt.Errorf("the expression has more than %d arithmetic operators", maxArithmetic))
		}
		return p.node(formArithmetic, t.key, left, p.expression(level+1))
	default:
		return p.node(formList, t.key, left, p.expression(level+1))
	}
}

func (p *parser) is(left *Node) *Node {
	negated := p.accept("not")
	if p.accept("distinct", "from") {
		n := p.node(formIs, "distinct from", left, p.expression(levelIs+1))
		n.negated = negated
		return n
	}
	n := p.node(formIs, p.peek(0).key, left)
	n.negated = negated
	if !p.accept("null") && !p.accept("true") && !p.accept("false") {
		p.expected("NULL, TRUE, FALSE or DISTINCT FROM after IS")
	}
	return n
}

func (p *parser) match(left *Node) *Node {
	key := p.peek(0).key
	switch {
	case key == "in" && p.atQuery(1):
		p.next()
		return p.subquery(Any, "=", left)
	case p.accept("in", "("):
		return p.node(formIn, "", p.items(")", left)...)
	case p.accept("in"):
		return p.node(formCall, "contains", p.expression(levelConcat), left)
	case p.accept("similar", "to"):
		return p.node(formCall, "regexp_full_match", left, p.expression(levelConcat))
	case p.accept("between"):
		low := p.expression(levelConcat)
		p.expect("and")
		return p.node(formBetween, "", left, low, p.expression(levelConcat))
	case p.accept("like"), p.accept("ilike"):
		args := []*Node{left, p.expression(levelConcat)}
		if p.accept("escape") {
			args = append(args, p.expression(levelConcat))
		}
		return p.node(formLike, key, args...)
	}
	p.expected("IN, BETWEEN, LIKE, ILIKE or SIMILAR TO")
	return left
}

// items appends one or more expressions to list, and reads the bracket that closes them.
func (p *parser) items(closing string, list ...*Node) []*Node {
	for more := true; more; more = p.more(closing) {
		list = append(list, p.expression(levelOr))
	}
	if !p.accept(closing) {
		p.expected("a comma or " + closing)
	}
	return list
}
