package expr

import "errors"

// Order is one key of a sort.
type Order struct {
	Tree                   *Node
	Descending, NullsFirst bool
}

// ParseOrder reads `expression [asc|desc] [nulls first|last]`. Nulls come last by default, in both directions.
func ParseOrder(text string) (Order, error) {
	p := newParser(text)
	o := p.order()
	if comma := p.peek(0); p.accept(",") {
		p.fail(comma, errors.New("several keys are a list, as in [a desc, b]"))
	}
	if err := p.finish("ASC, DESC, NULLS FIRST, NULLS LAST"); err != nil {
		return Order{}, err
	}
	return o, nil
}

func (p *parser) order() Order {
	o := Order{Tree: p.expression(levelOr)}
	o.Descending = !p.accept("asc") && p.accept("desc")
	if p.accept("nulls") {
		if o.NullsFirst = p.accept("first"); !o.NullsFirst && !p.accept("last") {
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
