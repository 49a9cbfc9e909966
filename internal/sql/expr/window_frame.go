package expr

import (
	"errors"
	"fmt"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Frame is the range of rows, within the current row's partition, over which a window function is computed.
type Frame struct{ Start, End Edge }

// Whole reports whether every row of a partition sees all of it.
func (f Frame) Whole() bool { return f.Start.Kind == EdgePartition && f.End.Kind == EdgePartition }

// EdgeKind says where a frame starts or ends.
type EdgeKind uint8

// The kinds of edge.
const (
	EdgePartition EdgeKind = iota // at the partition's first or last row
	EdgePeers                     // at the row's first or last peer
	EdgeRows                      // Rows after the row
	EdgeValue                     // at the first or last row whose Key is within the row's Limit
)

// Edge is one end of a frame. Both ends are inclusive.
type Edge struct {
	Kind EdgeKind
	Rows int64
	// Key and Limit have one type. They read a batch whose only column is the window's only sort key.
	Key, Limit *Bound
}

// farthest is more rows than any table has, yet can be added to a row's number without overflow.
const farthest = 1 << 61

func rowsEdge(rows int64) Edge { return Edge{Kind: EdgeRows, Rows: rows} }

// frame checks the frame of a call. If it has reported a problem, ok is false.
func (b *binder) frame(n *Node) (f Frame, ok bool) {
	o := n.clausesOrNone().over
	switch {
	case o == nil:
		o = &overClause{unit: "range", ends: [2]frameEnd{{side: unboundedPreceding}, {side: currentRow}}}
	case o.unit == "": // in SQL, OVER () has no order, and so sees every row
		return Frame{Edge{Kind: EdgePartition}, Edge{Kind: EdgePartition}}, true
	}
	start, startOK := b.edge(n, o.unit, o.ends[0])
	end, endOK := b.edge(n, o.unit, o.ends[1])
	return Frame{start, end}, startOK && endOK
}

func (b *binder) edge(n *Node, unit string, end frameEnd) (e Edge, ok bool) {
	switch {
	case end.offset != nil && unit == "range":
		return b.valueEdge(n, end)
	case end.offset != nil:
		rows, ok := b.wholeNumber(n, end.offset, "the offset of a frame", 0)
		if end.side == preceding {
			rows = -rows
		}
		return rowsEdge(rows), ok
	case end.side == currentRow && unit == "rows":
		return rowsEdge(0), true
	case end.side == currentRow && len(b.window.order) > 0:
		return Edge{Kind: EdgePeers}, true
	}
	return Edge{Kind: EdgePartition}, true
}

// wholeNumber returns the value of a constant in the call n. role says what it is, for the error.
func (b *binder) wholeNumber(n, constant *Node, role string, least int64) (value int64, ok bool) {
	if constant.form != formInterval {
		t := b.overRows([]*Node{constant}, true)[0]
		if t == nil {
			return 0, false
		}
		if t.isValue() && t.typ == vec.Int {
			value = min(max(t.value.Ints[0], -farthest), farthest)
			if value >= least {
				return value, true
			}
			b.reportIn(n, fmt.Errorf("%s must be at least %d", role, least))
			return 0, false
		}
	}
	b.reportIn(n, fmt.Errorf("%s must be a whole number that is the same for every row", role))
	return 0, false
}

func (b *binder) valueEdge(n *Node, end frameEnd) (e Edge, ok bool) {
	order := b.window.order
	if len(order) != 1 {
		b.reportIn(n, errors.New("RANGE with an offset needs exactly one key in order_by"))
		return e, false
	}
	if order[0].Value == nil || !b.isDistance(n, end.offset, order[0].Value.Type()) {
		return e, false
	}
	key := &Node{form: formColumn, text: "order_by"}
	op := "+"
	if (end.side == preceding) != order[0].Descending {
		op = "-"
	}
	overKey := binder{Scope: b.Scope}
	overKey.Schema = vec.Schema{{Name: key.text, Type: order[0].Value.Type()}}
	terms := overKey.overRows([]*Node{key, {form: formArithmetic, text: op, args: []*Node{key, end.offset}}}, true)
	if terms[1] == nil {
		b.reportIn(n, errors.Join(overKey.problems...))
		return e, false
	}
	_, _, err := unify(terms)
	b.reportIn(n, err)
	return Edge{Kind: EdgeValue, Key: newBound(terms[0]), Limit: newBound(terms[1])}, err == nil
}

// isDistance checks that an offset suits the type of the sort key, is constant and is not negative.
func (b *binder) isDistance(n, offset *Node, key vec.Type) bool {
	distance := b.overRows([]*Node{offset}, true)[0]
	if distance == nil {
		return false
	}
	isInterval := distance.typ == vec.Interval
	if isInterval && !temporal(key) || !isInterval && !key.Numeric() && key != vec.Date {
		b.reportIn(n, fmt.Errorf("RANGE takes a number if order_by is a number, and an interval if it is a date or timestamp; it is %s", key))
		return false
	}
	origin := &Node{form: formNumber, text: "0"}
	if isInterval {
		origin = &Node{form: formCast, to: vec.Timestamp, args: []*Node{{form: formString, text: "2000-01-01"}}}
		offset = &Node{form: formArithmetic, text: "+", args: []*Node{origin, offset}}
	}
	t := b.overRows([]*Node{{form: formCompare, text: ">=", args: []*Node{offset, origin}}}, true)[0]
	switch {
	case t == nil:
	case t.failure != nil:
		b.reportIn(n, t.failure)
	case !t.isValue() || !t.value.Bools[0]:
		b.reportIn(n, errors.New("the offset of a frame must be the same for every row, and neither negative nor null"))
	default:
		return true
	}
	return false
}
