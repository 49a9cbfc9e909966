package expr

import (
	"errors"
	"slices"
)

// takesLambda lists the functions whose second argument may be written x -> …, which elsewhere reads JSON.
var takesLambda = []string{
	"list_transform", "array_transform", "list_apply", "array_apply", "apply",
	"list_filter", "array_filter", "filter", "list_reduce", "array_reduce", "reduce",
}

// argument reads a function's argument at some place, counted from 0.
func (p *parser) argument(function string, place int) *Node {
	after := p.peek(2).key
	if p.peek(0).key == "lambda" && p.peek(1).kind != tokenSymbol && (after == ":" || after == ",") {
		p.next()
		params := p.lambdaParams()
		p.expect(":")
		return p.lambda(params, p.expression(levelOr))
	}
	if place != 1 || !slices.Contains(takesLambda, function) {
		return p.expression(levelOr)
	}
	bracket := p.accept("(")
	params := p.lambdaParams()
	if bracket {
		p.expect(")")
	}
	if !p.accept("->") {
		p.expected("a lambda such as lambda x: x + 1")
	}
	return p.lambda(params, p.expression(levelOr))
}

func (p *parser) lambdaParams() (params []*Node) {
	for more := true; more; more = p.accept(",") {
		params = append(params, &Node{form: formString, text: p.name("a lambda's parameter")})
	}
	return params
}

func (p *parser) lambda(params []*Node, body *Node) *Node {
	return p.node(formLambda, "", append(slices.Clip(params), body)...)
}

// listLiteral reads what follows the [ of a list that is not empty. It may be a comprehension.
func (p *parser) listLiteral() *Node {
	first := p.expression(levelOr)
	if !p.accept("for") {
		if p.more("]") {
			return p.node(formCall, "list_value", p.items("]", first)...)
		}
		if !p.accept("]") {
			p.expected("a comma or ]")
		}
		return p.node(formCall, "list_value", first)
	}
	params := p.lambdaParams()
	p.expect("in")
	list := p.expression(levelOr)
	if t := p.peek(0); p.accept("if") {
		if len(params) > 1 {
			p.fail(t, errors.New("a comprehension with both an index and IF is not supported; use list_filter and list_transform"))
		}
		list = p.node(formCall, "list_filter", list, p.lambda(params, p.expression(levelOr)))
	}
	p.expect("]")
	return p.node(formCall, "list_transform", list, p.lambda(params, first))
}

func (p *printer) lambda(n *Node) {
	params, body := n.Lambda()
	separator := "lambda "
	for _, name := range params {
		p.write(separator, identifier(name))
		separator = ", "
	}
	p.after(": ", body, levelOr)
}

// Lambda returns the parameters and the body of a lambda. For any other node the body is nil.
func (n *Node) Lambda() (params []string, body *Node) {
	if n.form != formLambda {
		return nil, nil
	}
	last := len(n.args) - 1
	for _, param := range n.args[:last] {
		params = append(params, param.text)
	}
	return params, n.args[last]
}
