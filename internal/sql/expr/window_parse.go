package expr

import (
	"errors"
	"slices"
	"strings"
)

// overClause is a call's OVER clause.
type overClause struct {
	// unit is rows or range, or empty for the whole partition.
	unit string
	ends [2]frameEnd
	// Only in a statement can it say more than the frame.
	Window
}

// Window is what a statement's OVER clause says besides its frame.
type Window struct {
	// Base is the named window that it builds on, or "".
	Base      string
	Partition []*Node
	Order     []Order
}

// frameEnd is an end of a frame as it was written. Only preceding and following have an offset.
type frameEnd struct {
	side   frameSide
	offset *Node
}

// frameSide numbers the kinds of end in the order of the rows that they reach.
type frameSide uint8

const (
	unboundedPreceding frameSide = iota
	preceding
	currentRow
	following
	unboundedFollowing
)

var frameSides = [...]string{"unbounded preceding", "preceding", "current row", "following", "unbounded following"}

// nullTreatment reads IGNORE NULLS or RESPECT NULLS, if either is next, and reports whether it was the first.
func (p *parser) nullTreatment() bool {
	return !p.accept("respect", "nulls") && p.accept("ignore", "nulls")
}

// over reads an OVER clause or a bare frame, and returns nil if neither is next.
func (p *parser) over() *overClause {
	if p.grammar != nil {
		if !p.accept("over") {
			return nil
		}
		return p.window()
	}
	if !p.accept("over") {
		if o := p.frame(); o.unit != "" {
			return o
		}
		return nil
	}
	p.expect("(")
	if t := p.peek(0); t.key == "partition" || t.key == "order" {
		p.fail(t, errors.New("OVER holds only a frame; use the window operator's settings partition_by and order_by"))
	}
	o := p.frame()
	if o.unit == "" && p.peek(0).key != ")" {
		p.expected("ROWS, RANGE or )")
	}
	p.expect(")")
	return o
}

// window reads a statement's window: its name, or its definition in brackets.
func (p *parser) window() *overClause {
	if !p.accept("(") {
		return &overClause{Window: Window{Base: p.name("a window")}}
	}
	var w Window
	if t := p.peek(0); t.kind != tokenSymbol && !slices.Contains([]string{"partition", "order", "rows", "range", "groups"}, t.key) {
		w.Base = p.name("a window")
	}
	for more := p.accept("partition", "by"); more; more = p.accept(",") {
		w.Partition = append(w.Partition, p.expression(levelOr))
	}
	for more := p.accept("order", "by"); more; more = p.accept(",") {
		w.Order = append(w.Order, p.order())
	}
	o := p.frame()
	o.Window = w
	p.expect(")")
	return o
}

func (p *parser) frame() *overClause {
	first := p.peek(0)
	if first.key == "groups" {
		p.fail(first, errors.New("a frame in GROUPS is not supported; use ROWS or RANGE"))
	}
	if !p.accept("rows") && !p.accept("range") {
		return &overClause{}
	}
	between := p.accept("between")
	start := p.frameEnd()
	end := frameEnd{side: currentRow}
	if between {
		p.expect("and")
		end = p.frameEnd()
	}
	if start.side > end.side || start.side == unboundedFollowing || end.side == unboundedPreceding {
		p.fail(first, errors.New("the frame ends before it starts"))
	}
	if t := p.peek(0); t.key == "exclude" && !p.accept("exclude", "no", "others") {
		p.fail(t, errors.New("EXCLUDE is not supported"))
	}
	return &overClause{unit: first.key, ends: [2]frameEnd{start, end}}
}

func (p *parser) frameEnd() frameEnd {
	switch {
	case p.accept("unbounded", "preceding"):
		return frameEnd{side: unboundedPreceding}
	case p.accept("unbounded", "following"):
		return frameEnd{side: unboundedFollowing}
	case p.accept("current", "row"):
		return frameEnd{side: currentRow}
	}
	offset := p.expression(levelConcat)
	if p.accept("preceding") {
		return frameEnd{preceding, offset}
	}
	if !p.accept("following") {
		p.expected("PRECEDING or FOLLOWING")
	}
	return frameEnd{following, offset}
}

// nodes returns the expressions in the clause, which may be nil.
func (o *overClause) nodes() (nodes []*Node) {
	if o == nil {
		return nil
	}
	nodes = slices.Clone(o.Partition)
	for _, key := range o.Order {
		nodes = append(nodes, key.Tree)
	}
	for _, end := range o.ends {
		if end.offset != nil {
			nodes = append(nodes, end.offset)
		}
	}
	return nodes
}

func (p *printer) over(o *overClause) {
	p.write(" over (", o.Base)
	if o.Partition != nil {
		p.write("partition by ")
		p.join(o.Partition, ", ", levelOr)
	}
	for i, key := range o.Order {
		if i > 0 {
			p.write(", ")
		} else {
			p.write(strings.Repeat(" ", min(len(o.Partition), 1)), "order by ")
		}
		p.write(key.String())
	}
	if o.unit != "" && len(o.Partition)+len(o.Order) > 0 {
		p.write(" ")
	}
	p.write(o.unit)
	if o.unit != "" {
		for i, word := range []string{" between ", " and "} {
			p.write(word)
			if o.ends[i].offset != nil {
				p.node(o.ends[i].offset, levelConcat)
				p.write(" ")
			}
			p.write(frameSides[o.ends[i].side])
		}
	}
	p.write(")")
}
