package expr

import (
	"errors"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// Order is one key of a sort.
type Order struct {
	Tree                   *Node
	Descending, NullsFirst bool
}

// ParseOrder reads `expression [asc|desc] [nulls first|last]`. Nulls come last by default, in both directions.
func ParseOrder(text string) (Order, error) {
	p := newParser(text)
	o := p.order()
	comma := p.peek(0)
	if p.accept(",") {
		p.fail(comma, errors.New("several keys are a list, as in [a desc, b]"))
	}
	if err := p.finish("ASC, DESC, NULLS FIRST, NULLS LAST"); err != nil {
		return Order{}, err
	}
	return o, nil
}

var columnOrder = lazy.Regexp(`(?is)^(.*?)((?:\s+(?:asc|desc))?(?:\s+nulls\s+(?:first|last))?)$`)

// ParseColumnOrder reads `column [asc|desc] [nulls first|last]`. The name needs no quotes, and is never read as SQL.
func ParseColumnOrder(text string) (Order, error) {
	parts := columnOrder().FindStringSubmatch(strings.TrimSpace(text))
	name, direction := parts[1], parts[2]
	if n, err := Parse(name); err == nil && n.form == formColumn && n.quoted {
		name = n.text
	}
	if name == "" {
		return Order{}, errors.New("expected a column's name")
	}
	o, err := ParseOrder(quote(name, `"`) + direction)
	if err == nil {
		o.Tree.quoted = false
	}
	return o, err
}

func (p *parser) order() Order { return p.direction(p.expression(levelOr)) }

// direction reads what may follow a key's expression.
func (p *parser) direction(key *Node) Order {
	o := Order{Tree: key}
	o.Descending = !p.accept("asc") && p.accept("desc")
	if p.accept("nulls") {
		o.NullsFirst = p.accept("first")
		if !o.NullsFirst && !p.accept("last") {
			p.expected("FIRST or LAST")
		}
	}
	return o
}

// String returns the key in canonical form, which leaves out the defaults.
func (o Order) String() string {
	text := o.Tree.String()
	if o.Descending {
		text += " desc"
	}
	if o.NullsFirst {
		text += " nulls first"
	}
	return text
}
