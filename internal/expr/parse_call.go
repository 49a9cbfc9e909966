package expr

// clauses are the parts of a call that only an aggregate has.
type clauses struct {
	distinct bool
	order    []Order
	filter   *Node
}

// nodes returns the expressions in the clauses.
func (c *clauses) nodes() (nodes []*Node) {
	if c == nil {
		return nil
	}
	for _, key := range c.order {
		nodes = append(nodes, key.Tree)
	}
	if c.filter != nil {
		nodes = append(nodes, c.filter)
	}
	return nodes
}

// call reads what follows a function's opening bracket.
func (p *parser) call(name string) *Node {
	var args []*Node
	c := &clauses{}
	if !p.accept(")") && (name != "count" || !p.accept("*", ")")) {
		c.distinct = p.accept("distinct")
		for more := true; more; more = p.accept(",") {
			args = append(args, p.expression(levelOr))
		}
		for more := p.accept("order", "by"); more; more = p.accept(",") {
			c.order = append(c.order, p.order())
		}
		if !p.accept(")") {
			p.expected("a comma or )")
		}
	}
	if p.accept("filter", "(") {
		p.accept("where")
		c.filter = p.expression(levelOr)
		p.expect(")")
	}
	// The clauses count towards the height.
	n := p.node(formCall, name, append(args, c.nodes()...)...)
	if n.args = args; c.distinct || len(c.nodes()) > 0 {
		n.clauses = c
	}
	return n
}

func (p *printer) call(n *Node) {
	c := n.clausesOrNone()
	if p.write(n.text, "("); c.distinct {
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
	if p.write(")"); c.filter != nil {
		p.after(" filter (where ", c.filter, levelOr)
		p.write(")")
	}
}

func (n *Node) clausesOrNone() *clauses {
	if n.clauses == nil {
		return &clauses{}
	}
	return n.clauses
}
