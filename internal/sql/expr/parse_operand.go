package expr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

var leafForms = map[tokenKind]form{
	tokenQuoted: formColumn, tokenString: formString, tokenNumber: formNumber, tokenParam: formParam,
}

func (p *parser) operand() *Node {
	t := p.peek(0)
	if f, ok := leafForms[t.kind]; ok {
		p.next()
		return &Node{form: f, text: t.text, quoted: t.kind == tokenQuoted}
	}
	if n := p.statementOperand(); n != nil {
		return n
	}
	switch {
	case t.kind == tokenWord:
		return p.word(t, p.peek(1))
	case p.accept("("):
		n := p.expression(levelOr)
		if p.grammar != nil && p.accept(",") {
			return p.node(formCall, "row", p.items(")", n)...)
		}
		if comma := p.peek(0); comma.key == "," {
			p.fail(comma, cmp.Or(p.unsupported(), errors.New("rows such as (a, b) are not supported; compare each column, or write a struct as {'a': a, 'b': b}")))
		}
		p.expect(")")
		return n
	case p.accept("[", "]"):
		return p.node(formCall, "list_value")
	case p.accept("["):
		return p.listLiteral()
	case p.accept("{"):
		return p.fields(":", "}")
	}
	p.expected("a value")
	return &Node{}
}

// word reads an operand that starts with the word t. Most words are special only because of what follows them.
func (p *parser) word(t, after token) *Node {
	switch {
	case p.accept("true"), p.accept("false"), p.accept("null"), p.accept("current_date"), p.accept("current_timestamp"):
		return &Node{form: formKeyword, text: t.key}
	case p.accept("case"):
		return p.choice()
	case t.key == "array" && after.key == "[" && p.grammar != nil:
		p.next()
		return p.operand()
	case reserved[t.key]:
		p.fail(t, fmt.Errorf("expected a value, found the keyword %s; a column of that name is written %q", strings.ToUpper(t.key), t.text))
		return &Node{}
	case after.key == "(" && hasOwnSyntax(t.key):
		p.accept(t.key, "(")
		return p.specialCall(t.key)
	case t.key == "interval" && p.atInterval():
		return p.interval()
	case p.accept(t.key, "("):
		return p.call(t.key)
	case after.kind == tokenString && (isType(t.key) || vec.UnsupportedType(t.key) != nil), t.key == "timestamp" && (after.key == "with" || after.key == "without"):
		to := p.typeName()
		if p.peek(0).kind != tokenString {
			p.expected("text in single quotes")
		}
		return p.cast("cast", p.operand(), to)
	}
	return &Node{form: formColumn, text: p.next().text}
}

// choice reads what follows CASE.
func (p *parser) choice() *Node {
	f := formCase
	args := []*Node(nil)
	if p.peek(0).key != "when" {
		f = formCaseOf
		args = append(args, p.expression(levelOr))
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		args = append(args, p.expression(levelOr))
		p.expect("then")
		args = append(args, p.expression(levelOr))
	}
	otherwise := &Node{form: formKeyword, text: "null"}
	if p.accept("else") {
		otherwise = p.expression(levelOr)
	}
	p.expect("end")
	return p.node(f, "", append(args, otherwise)...)
}

// atInterval tells an interval from a column that is called so.
func (p *parser) atInterval() bool {
	after := p.peek(1)
	if after.key == "-" {
		return p.peek(2).kind == tokenNumber && unitName(p.peek(3).key) != ""
	}
	return after.key == "(" || after.kind == tokenString || after.kind == tokenNumber || after.kind == tokenParam
}

func (p *parser) interval() *Node {
	p.next()
	var count *Node
	if p.accept("-") {
		count = p.node(formSign, "-", p.operand())
	} else {
		count = p.operand()
	}
	unit := unitName(p.peek(0).key)
	if unit != "" {
		p.next()
	} else if count.form != formString {
		p.expected("a unit such as DAY or MONTH")
	}
	return p.node(formInterval, unit, count)
}
