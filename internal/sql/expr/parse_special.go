package expr

import (
	"cmp"
	"fmt"
	"slices"
)

// This file parses SQL's special forms, such as EXTRACT(part FROM x). Most are read as the plain call that they stand
// for.

func hasOwnSyntax(function string) bool {
	return slices.Contains([]string{"cast", "try_cast", "struct_pack", "extract", "position", "substring", "trim"}, function)
}

// specialCall reads what follows the opening bracket of a function that hasOwnSyntax.
func (p *parser) specialCall(name string) (n *Node) {
	switch name {
	case "struct_pack":
		return p.fields(":=", ")")
	case "substring":
		return p.substring()
	case "trim":
		return p.trim()
	case "position":
		return p.position()
	case "extract":
		part := &Node{form: formString, text: p.name("a part such as YEAR")}
		p.expect("from")
		n = p.node(formCall, "date_part", part, p.expression(levelOr))
	default:
		operand := p.expression(levelOr)
		p.expect("as")
		n = p.cast(name, operand, p.typeName())
	}
	p.expect(")")
	return n
}

// restOfCall reads any further arguments, and the closing bracket.
func (p *parser) restOfCall(name string, args ...*Node) *Node {
	if p.accept(",") {
		return p.node(formCall, name, p.items(")", args...)...)
	}
	p.expect(")")
	return p.node(formCall, name, args...)
}

func firstPlace() *Node { return &Node{form: formNumber, text: "1"} }

func (p *parser) substring() *Node {
	args := []*Node{p.expression(levelOr)}
	if p.accept("from") {
		args = append(args, p.expression(levelOr))
	}
	if p.accept("for") {
		args = append(append(args, firstPlace())[:2], p.expression(levelOr))
	}
	return p.restOfCall("substring", args...)
}

func (p *parser) position() *Node {
	part := p.expression(levelConcat)
	p.expect("in")
	return p.restOfCall("strpos", p.expression(levelOr), part)
}

var trimSides = map[string]string{"both": "trim", "leading": "ltrim", "trailing": "rtrim"}

func (p *parser) trim() *Node {
	name := "trim"
	// A column may be called both, leading or trailing.
	after := p.peek(1)
	if side := trimSides[p.peek(0).key]; side != "" && (after.kind != tokenSymbol || after.key == "(") && infixLevels[after.key] == 0 {
		p.next()
		name = side
		if p.accept("from") {
			return p.restOfCall(name, p.expression(levelOr))
		}
	}
	first := p.expression(levelOr)
	if p.accept("from") {
		return p.restOfCall(name, p.expression(levelOr), first)
	}
	return p.restOfCall(name, first)
}

// postfix reads what follows ::, . or [.
func (p *parser) postfix(left *Node, symbol string) *Node {
	switch symbol {
	case "::":
		return p.cast("cast", left, p.typeName())
	case ".":
		if p.grammar != nil && p.accept("*") {
			return p.star(left)
		}
		if t := p.peek(0); t.kind == tokenWord && p.accept(t.key, "(") {
			return p.call(t.key, left)
		}
		n := p.node(formField, p.name("a field's name"), left)
		n.at = left.at
		return n
	}
	var from, to *Node
	if p.peek(0).key != ":" {
		from = p.expression(levelOr)
		if p.accept("]") {
			return p.node(formCall, "array_extract", left, from)
		}
	}
	if !p.accept(":") {
		p.expected("] or :")
	}
	if p.peek(0).key == "]" {
		to = p.node(formSign, "-", firstPlace())
	} else {
		to = p.expression(levelOr)
	}
	p.expect("]")
	return p.node(formCall, "array_slice", left, cmp.Or(from, firstPlace()), to)
}

// name reads a word, which may be in quotes of either kind.
func (p *parser) name(what string) string {
	if t := p.peek(0); t.kind != tokenWord && t.kind != tokenQuoted && (t.kind != tokenString || t.text == "") {
		p.expected(what)
	}
	return p.next().text
}

func (p *parser) newFieldName(taken map[string]bool) string {
	at := p.peek(0)
	name := p.name("a field's name")
	if taken[name] {
		p.fail(at, fmt.Errorf("a struct has two fields named %q", name))
	}
	taken[name] = true
	return name
}

// fields reads the names and values of a struct, and its closing bracket.
func (p *parser) fields(separator, closing string) *Node {
	var args []*Node
	taken := map[string]bool{}
	for more := true; more; more = p.more(closing) {
		name := &Node{form: formString, text: p.newFieldName(taken)}
		p.expect(separator)
		args = append(args, name, p.expression(levelOr))
	}
	p.expect(closing)
	return p.node(formStruct, "", args...)
}
