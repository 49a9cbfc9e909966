package expr

import (
	"errors"
	"fmt"
)

// expression reads operands and the operators between them that bind at least as tightly as level.
func (p *parser) expression(level int) *Node {
	// One level of the tree can take two calls: an operator's, and a bracket's.
	if p.depth++; p.depth > 2*maxDepth {
		p.fail(p.peek(0), errTooDeep)
	}
	left := p.prefixed()
	for last := 0; infixLevels[p.peek(0).key] >= level; {
		t := p.peek(0)
		if last == levelCompare && infixLevels[t.key] == levelCompare {
			p.fail(t, errors.New("comparisons do not chain; write a < b AND b < c"))
		}
		last = infixLevels[t.key]
		left = p.infix(left, last)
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

func (p *parser) infix(left *Node, level int) *Node {
	if level == levelMatch {
		negated := p.accept("not")
		n := p.match(left)
		n.negated = negated
		return n
	}
	t := p.next()
	switch level {
	case levelOperand:
		return p.cast(left, p.typeName())
	case levelIs:
		return p.is(left)
	case levelCompare:
		return p.node(formCompare, t.key, left, p.expression(level+1))
	case levelSum, levelProduct:
		if p.arithmetic++; p.arithmetic > maxArithmetic {
			p.fail(t, fmt.Errorf("the expression has more than %d arithmetic operators", maxArithmetic))
		}
		return p.node(formArithmetic, t.key, left, p.expression(level+1))
	default:
		return p.node(formList, t.key, left, p.expression(level+1))
	}
}

func (p *parser) is(left *Node) *Node {
	negated := p.accept("not")
	n := p.node(formIs, p.peek(0).key, left)
	n.negated = negated
	if !p.accept("null") && !p.accept("true") && !p.accept("false") {
		p.expected("NULL, TRUE or FALSE after IS")
	}
	return n
}

func (p *parser) match(left *Node) *Node {
	key := p.peek(0).key
	switch {
	case p.accept("in"):
		p.expect("(")
		return p.node(formIn, "", p.items(left)...)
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
	p.expected("IN, BETWEEN, LIKE or ILIKE after NOT")
	return left
}

// items appends one or more expressions to list, and reads the bracket that closes them.
func (p *parser) items(list ...*Node) []*Node {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.expression(levelOr))
	}
	if !p.accept(")") {
		p.expected("a comma or )")
	}
	return list
}
