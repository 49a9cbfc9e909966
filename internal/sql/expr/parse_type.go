package expr

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// phraseTypes are the types whose names take several words.
var phraseTypes = [][]string{
	{"double", "precision"}, {"character", "varying"}, {"char", "varying"},
	{"timestamp", "with", "time", "zone"}, {"timestamp", "without", "time", "zone"},
	{"time", "with", "time", "zone"}, {"time", "without", "time", "zone"},
}

func isType(name string) bool {
	_, err := vec.ParseType(name)
	return err == nil
}

func (p *parser) cast(name string, operand *Node, to vec.Type) *Node {
	n := p.node(formCast, name, operand)
	// The brackets of the type count as levels.
	n.to = to
	n.height = max(n.height, to.Depth()+1)
	return n
}

func (p *parser) typeName() vec.Type { return p.typeWithin(vec.MaxDepth) }

// typeWithin reads a type whose Depth is at most room.
func (p *parser) typeWithin(room int) (t vec.Type) {
	first := p.peek(0)
	switch {
	case room < 0:
	case p.accept("list", "<"):
		t = vec.List(p.typeWithin(room - 1))
		p.expect(">")
	case p.accept("struct", "("):
		var fields vec.Schema
		taken := map[string]bool{}
		for more := true; more; more = p.accept(",") {
			fields = append(fields, vec.Field{Name: p.newFieldName(taken), Type: p.typeWithin(room - 1)})
		}
		p.expect(")")
		t = vec.Struct(fields)
	default:
		t = p.scalarType()
	}
	for t.Depth() <= room && p.accept("[", "]") {
		t = vec.List(t)
	}
	if t.Depth() > room {
		p.fail(first, vec.ErrTooDeep)
	}
	return t
}

func (p *parser) scalarType() vec.Type {
	first := p.peek(0)
	name := ""
	if first.kind != tokenWord {
		p.expected("a type")
	}
	if err := vec.UnsupportedType(first.key); err != nil {
		p.fail(first, err)
	}
	for _, words := range phraseTypes {
		if name == "" && p.accept(words...) {
			name = strings.Join(words, " ")
		}
	}
	if name == "" {
		name = p.next().text
	}
	if p.accept("(") {
		var sizes []string
		for more := true; more; more = p.accept(",") {
			if p.peek(0).kind != tokenNumber {
				p.expected("a number")
			}
			sizes = append(sizes, p.next().text)
		}
		p.expect(")")
		name += "(" + strings.Join(sizes, ",") + ")"
	}
	t, err := vec.ParseType(name)
	if err != nil {
		p.fail(first, err)
	}
	return t
}
