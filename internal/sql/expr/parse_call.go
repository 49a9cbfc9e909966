package expr

import "errors"

// clauses are the parts of a call that only an aggregate or a window function has.
type clauses struct {
	distinct    bool
	order       []Order
	filter      *Node
	ignoreNulls bool
	over        *overClause
}

// ofAggregate reports whether there is a clause that only an aggregate takes.
func (c *clauses) ofAggregate() bool { return c.distinct || c.order != nil || c.filter != nil }

// nodes returns the expressions in the clauses.
func (c *clauses) nodes() []*Node {
	if c == nil {
		return nil
	}
	return append(c.overRows(), c.over.nodes()...)
}

// overRows returns the keys of ORDER BY, and then the filter.
func (c *clauses) overRows() (nodes []*Node) {
	for _, key := range c.order {
		nodes = append(nodes, key.Tree)
	}
	if c.filter != nil {
		nodes = append(nodes, c.filter)
	}
	return nodes
}

// call reads what follows a function's opening bracket. Args holds what stands before the dot in x.f().
func (p *parser) call(name string, args ...*Node) *Node {
	c := &clauses{}
	if !p.accept(")") && (name != "count" || !p.accept("*", ")")) {
		c.distinct = p.accept("distinct")
		if p.grammar != nil {
			p.accept("all")
		}
		for more := true; more; more = p.more(")") {
			args = append(args, p.argument(name, len(args)))
		}
		for more := p.accept("order", "by"); more; more = p.accept(",") {
			c.order = append(c.order, p.order())
		}
		c.ignoreNulls = p.nullTreatment()
		if !p.accept(")") {
			p.expected("a comma or )")
		}
	}
	c.ignoreNulls = c.ignoreNulls || p.nullTreatment()
	if t := p.peek(0); p.accept("within", "group", "(", "order", "by") {
		name, args = p.withinGroup(t, name, args, c)
	}
	if p.accept("filter", "(") {
		p.accept("where")
		c.filter = p.expression(levelOr)
		p.expect(")")
	}
	c.over = p.over()
	// The clauses count towards the height.
	n := p.node(formCall, name, append(args, c.nodes()...)...)
	n.args = args
	if c.ofAggregate() || c.ignoreNulls || c.over != nil {
		n.clauses = c
	}
	return n
}

var percentiles = map[string]string{"percentile_cont": "quantile_cont", "percentile_disc": "quantile_disc", "mode": "mode"}

// withinGroup reads the key of WITHIN GROUP, and returns the plain call that stands for the whole.
func (p *parser) withinGroup(at token, name string, args []*Node, c *clauses) (string, []*Node) {
	key := p.order()
	p.expect(")")
	plain, byValue := percentiles[name]
	if !byValue {
		c.order = append(c.order, key)
		return name, args
	}
	if key.Descending {
		p.fail(at, errors.New("WITHIN GROUP with DESC is not supported for "+name))
	}
	return plain, append([]*Node{key.Tree}, args...)
}

func (p *printer) call(n *Node) {
	c := n.clausesOrNone()
	p.write(n.text, "(")
	if c.distinct {
		p.write("distinct ")
	} else if n.text == "count" && len(n.args) == 0 {
		p.write("*")
	}
	p.join(n.args, ", ", levelOr)
	for i, key := range c.order {
		if i == 0 {
			p.write(" order by ", key.String())
		} else {
			p.write(", ", key.String())
		}
	}
	if c.ignoreNulls {
		p.write(" ignore nulls")
	}
	p.write(")")
	if c.filter != nil {
		p.after(" filter (where ", c.filter, levelOr)
		p.write(")")
	}
	if c.over != nil {
		p.over(c.over)
	}
}

func (n *Node) clausesOrNone() *clauses {
	if n.clauses == nil {
		return &clauses{}
	}
	return n.clauses
}
