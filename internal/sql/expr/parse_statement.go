package expr

import (
	"errors"
	"fmt"
	"strings"
)

// This file lends the parser to the grammar of statements, and reads the operands that only statements have.

// Grammar is what expressions need of the statements around them.
type Grammar struct {
	// AtQuery reports whether a query in brackets begins so many tokens ahead.
	AtQuery func(ahead int) bool
	// Query reads a query in brackets, and Star what follows a *. Their results become extensions; see Extend.
	Query func(use Use, comparison string) any
	Star  func(table *Node) any
	// Reserved holds further words that name a column only in double quotes.
	Reserved map[string]bool
}

// Use says what an expression takes from a subquery.
type Use uint8

// The uses. With Any, the node's operand is compared with each row.
const (
	Scalar Use = iota
	Exists
	Any
	Array
)

// Parser is a cursor over the tokens of statements. It keeps its first error, and from then on sees only the end of the text.
type Parser struct{ inner *parser }

// NewParser returns a parser whose nodes know their positions.
func NewParser(text string, g *Grammar) Parser {
	p := newParser(text)
	p.grammar = g
	return Parser{p}
}

// Key returns the word, in lower case, or the symbol that lies so many tokens ahead. Other tokens have none.
func (p Parser) Key(ahead int) string { return p.inner.peek(ahead).key }

// At returns the position of the next token.
func (p Parser) At() Position { return Position(p.inner.peek(0).start + 1) }

// After returns the position just after the last token that was read.
func (p Parser) After() Position {
	return Position(p.inner.all[max(len(p.inner.all)-len(p.inner.tokens)-1, 0)].end + 1)
}

// AtEnd reports whether nothing lies so many tokens ahead.
func (p Parser) AtEnd(ahead int) bool { return p.inner.peek(ahead).kind == tokenEnd }

// AtText reports whether the next token is a text literal.
func (p Parser) AtText() bool { return p.inner.peek(0).kind == tokenString }

// AtName reports whether the token so far ahead is a name in double quotes, or a word that is not reserved.
func (p Parser) AtName(ahead int) bool {
	t := p.inner.peek(ahead)
	return t.kind == tokenQuoted || t.kind == tokenWord && !reserved[t.key] && !p.inner.grammar.Reserved[t.key]
}

// Skip passes over the next token.
func (p Parser) Skip() { p.inner.next() }

// Accept reads some words or symbols, if all of them come next.
func (p Parser) Accept(keys ...string) bool { return p.inner.accept(keys...) }

// Expect reads a word or symbol that must come next.
func (p Parser) Expect(key string) { p.inner.expect(key) }

// Expected fails because something else should have come next.
func (p Parser) Expected(what string) { p.inner.expected(what) }

// Failf fails at the next token.
func (p Parser) Failf(format string, args ...any) {
	p.inner.fail(p.inner.peek(0), fmt.Errorf(format, args...))
}

// Name reads a word, which may be reserved, or in quotes of either kind.
func (p Parser) Name(what string) string { return p.inner.name(what) }

// Expression reads an expression.
func (p Parser) Expression() *Node { return p.inner.expression(levelOr) }

// Term reads an expression that stops before a comparison or IN.
func (p Parser) Term() *Node { return p.inner.expression(levelConcat) }

// Factor reads an expression that stops before any arithmetic operator.
func (p Parser) Factor() *Node { return p.inner.expression(levelSign) }

// Order reads one key of a sort.
func (p Parser) Order() Order { return p.inner.order() }

// Direction reads what may follow the expression of a sort's key.
func (p Parser) Direction() Order { return p.inner.direction(nil) }

// Window reads the definition of a named window, as a call without a name that is made over it.
func (p Parser) Window() *Node {
	at := p.At()
	return &Node{form: formCall, clauses: &clauses{over: p.inner.window()}, at: at}
}

// Err returns the first problem, which is an *Error, or nil.
func (p Parser) Err() error {
	if placed, ok := errors.AsType[*Error](p.inner.err); ok {
		return placed
	}
	return p.inner.err
}

// placed gives a node of a statement the position of a token, unless it has one.
func (p *parser) placed(t token, n *Node) *Node {
	if p.grammar != nil && n.at == 0 {
		n.at = Position(t.start + 1)
	}
	return n
}

// atAlias reports whether the next word, which could begin an operator, is a name that follows an expression.
func (p *parser) atAlias() bool {
	return p.grammar != nil && p.peek(0).key == "at" && p.peek(1).key != "time"
}

func (p *parser) atQuery(ahead int) bool { return p.grammar != nil && p.grammar.AtQuery(ahead) }

// statementOperand reads a subquery or a star, and returns nil if neither is next.
func (p *parser) statementOperand() *Node {
	switch t := p.peek(0); {
	case p.grammar == nil:
	case p.atQuery(0):
		return p.subquery(Scalar, "")
	case p.atQuery(1) && p.accept("exists"):
		return p.subquery(Exists, "")
	case p.atQuery(1) && p.accept("array"):
		return p.subquery(Array, "")
	case p.accept("*"):
		return p.star(nil)
	case p.grammar.Reserved[t.key] && (p.peek(1).key != "(" || t.key != "left" && t.key != "right" && t.key != "array"):
		if t.key == "array" && p.peek(1).key == "[" {
			return nil
		}
		p.fail(t, fmt.Errorf("expected a value, found the keyword %s; a column of that name is written %q", strings.ToUpper(t.key), t.text))
		return &Node{}
	}
	return nil
}

func (p *parser) subquery(use Use, comparison string, operands ...*Node) *Node {
	n := p.node(formExtension, "subquery", operands...)
	n.extension = p.grammar.Query(use, comparison)
	return n
}

func (p *parser) star(table *Node) *Node {
	n := &Node{form: formExtension, text: "*", extension: p.grammar.Star(table)}
	if table != nil {
		n.at = table.at
	}
	return n
}

var opposites = map[string]string{"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// quantified reads ANY or ALL after a comparison's operator, and returns nil if neither is next.
func (p *parser) quantified(left *Node, comparison string) *Node {
	t := p.peek(0)
	all := t.key == "all"
	if p.grammar == nil || !all && t.key != "any" && t.key != "some" || p.peek(1).key != "(" {
		return nil
	}
	p.next()
	if all {
		comparison = opposites[comparison]
	}
	if !p.atQuery(0) {
		p.fail(t, errors.New("ANY and ALL over a list are not supported; write x IN list, or ANY (SELECT unnest(list))"))
		return left
	}
	n := p.subquery(Any, comparison, left)
	if all {
		return p.node(formNot, "", p.placed(t, n))
	}
	return n
}
