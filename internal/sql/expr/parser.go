package expr

import (
	"fmt"
	"strings"
)

// These limits bound the stack of everything that walks a tree.
const (
	maxDepth      = 1000
	maxArithmetic = 100_000
)

var errTooDeep = fmt.Errorf("the expression is nested more than %d levels deep", maxDepth)

// Parse reads an expression.
func Parse(text string) (*Node, error) {
	p := newParser(text)
	n := p.expression(levelOr)
	if err := p.finish("an operator"); err != nil {
		return nil, err
	}
	return n, nil
}

// parser is a cursor over tokens. It keeps its first error, and from then on sees only the end of the text, so its
// methods unwind without checks. The nodes that they return then mean nothing, but are never nil.
type parser struct {
	source string
	// all holds every token, and tokens those that are not yet read. The last one, a tokenEnd, is never consumed.
	all, tokens       []token
	depth, arithmetic int
	err               error
	// grammar is nil unless the text is a statement.
	grammar *Grammar
}

func newParser(source string) *parser {
	tokens, err := lex(source)
	if err != nil {
		tokens = []token{{}}
	}
	return &parser{source: source, all: tokens, tokens: tokens, err: err}
}

func (p *parser) peek(ahead int) token { return p.tokens[min(ahead, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != tokenEnd {
		p.tokens = p.tokens[1:]
	}
	return t
}

// accept reads the given words or symbols, if all of them come next.
func (p *parser) accept(keys ...string) bool {
	for i, key := range keys {
		if p.peek(i).key != key {
			return false
		}
	}
	p.tokens = p.tokens[len(keys):]
	return true
}

// more reads the comma after an item of a list, and reports whether another item follows. The last may have a comma too.
func (p *parser) more(closing string) bool { return p.accept(",") && p.peek(0).key != closing }

func (p *parser) expect(key string) {
	if !p.accept(key) {
		p.expected(strings.ToUpper(key))
	}
}

func (p *parser) fail(at token, problem error) {
	if p.err == nil {
		p.err = syntaxError(p.source, at.start, problem)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) expected(what string) {
	if p.err != nil {
		return
	}
	t := p.peek(0)
	found := "the end"
	if err := p.unsupported(); err != nil {
		p.fail(t, err)
		return
	}
	if t.kind != tokenEnd {
		found = brief(p.source[t.start:t.end])
	}
	p.fail(t, fmt.Errorf("expected %s, found %s", what, found))
}

// finish returns the parser's first error. Text that is left over is an error too, whose message uses what to name the
// syntax that could have come next.
func (p *parser) finish(what string) error {
	if p.peek(0).kind != tokenEnd {
		p.expected(what + " or the end")
	}
	return p.err
}

// node makes a node and checks its depth. It flattens AND, OR and ||: an operand with the same operator gives its own
// operands instead.
func (p *parser) node(f form, text string, args ...*Node) *Node {
	n := &Node{form: f, text: text}
	for i, arg := range args {
		height := arg.height + 1
		switch {
		case f == formList && arg.form == f && arg.text == text:
			height--
			if i == 0 {
				n.args = arg.args
			} else {
				n.args = append(n.args, arg.args...)
			}
		case f == formArithmetic && i == 0 && arg.level() == n.level():
			height--
			fallthrough
		default:
			n.args = append(n.args, arg)
		}
		n.height = max(n.height, height)
	}
	// The brackets of a leaf such as now() are a level too.
	if n.height >= maxDepth {
		p.fail(p.peek(0), errTooDeep)
	}
	return n
}
