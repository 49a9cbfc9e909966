package expr

import (
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds interval analysis: whether an expression can overflow, if its columns lie within known bounds.

// Known is what is certain of the rows that an expression is computed for. The zero value says nothing.
type Known struct {
	// Bounds, unless it is nil, returns the least and the greatest value that a column may have, or nil.
	Bounds func(column int) *vec.Vector
	// Rows, unless it is 0, is at least their number.
	Rows float64
}

// Without returns what is still known once some columns have been given other values.
func (k Known) Without(replaced func(column int) bool) Known {
	if bounds := k.Bounds; bounds != nil {
		k.Bounds = func(column int) *vec.Vector {
			if replaced(column) {
				return nil
			}
			return bounds(column)
		}
	}
	return k
}

// CanFailWithin is like CanFail, for rows of which something is known.
func (b *Bound) CanFailWithin(known Known) bool {
	if !b.CanFail() {
		return false
	}
	_, safe := known.boundsOf(b.root)
	return !safe
}

// CanFailWithin reports whether the call may have no result for some group of the rows.
func (c Call) CanFailWithin(known Known) bool {
	if c.Arg.CanFailWithin(known) || slices.ContainsFunc(c.Order, func(key SortKey) bool { return key.Value.CanFailWithin(known) }) {
		return true
	}
	switch {
	case c.Type == vec.Interval && (c.Func == Sum || c.Func == Avg):
		return true
	case c.Func != Sum:
		return !slices.Contains(totalAggregates, c.Func)
	case c.Type != vec.Int: // 38 digits hold the sum of any number of short decimals
		return c.Arg.Type().Layout() == vec.LayoutWides
	}
	bounds, _ := known.boundsOf(c.Arg.root)
	const roomy = 1 << 62 // a double rounds the product
	return bounds == nil || known.Rows == 0 || !(known.Rows*max(math.Abs(float64(bounds.Ints[0])), math.Abs(float64(bounds.Ints[1]))) < roomy)
}

// totalAggregates have a result for any values.
var totalAggregates = []Aggregate{
	RowNumber, Rank, DenseRank, PercentRank, CumeDist, Ntile, Nth, Count, Min, Max, First, Last, Avg, QuantileCont, QuantileDisc,
	Mode, BitAnd, BitOr, BitXor, Product,
}

// CanFailWithin is like Call.CanFailWithin.
func (c WindowCall) CanFailWithin(known Known) bool {
	if c.Func == Ntile && c.Count != nil {
		return true
	}
	frame := []*Bound{c.Count, c.Frame.Start.Key, c.Frame.Start.Limit, c.Frame.End.Key, c.Frame.End.Limit}
	return c.Call.CanFailWithin(known) || slices.ContainsFunc(frame, func(b *Bound) bool { return b.CanFailWithin(known) })
}

// boundsOf returns a term's least and greatest value, or nil if those are unknown, and whether it has a result for every row.
func (k Known) boundsOf(t *term) (bounds *vec.Vector, safe bool) {
	if t.value != nil {
		return extremes([]*vec.Vector{t.value}), true
	}
	if c, ok := t.op.(column); ok && c != subject && k.Bounds != nil {
		return k.Bounds(int(c)), true
	}
	args := make([]*vec.Vector, len(t.args))
	for i, arg := range t.args {
		if args[i], safe = k.boundsOf(arg); !safe {
			return nil, false
		}
	}
	if !t.monotone || slices.Contains(args, nil) {
		return nil, t.total || !t.canFail
	}
	corners := make([]*vec.Vector, 1<<len(args))
	for corner := range corners {
		ends := make([]*term, len(args))
		for i, arg := range args {
			ends[i] = constant(arg.Gather([]int32{int32(corner >> i & 1)}))
		}
		if corners[corner] = apply(t.typ, t.op, ends...).value; corners[corner] == nil {
			return nil, false
		}
	}
	return extremes(corners), true
}

// extremes returns the least and the greatest of some vectors of one row, or nil unless all are exact numbers or moments.
func extremes(values []*vec.Vector) *vec.Vector {
	typ := values[0].Type
	if !exact(typ) && !temporal(typ) || slices.ContainsFunc(values, func(v *vec.Vector) bool { return v.IsNull(0) }) {
		return nil
	}
	below := func(a, b *vec.Vector) bool {
		if typ.Layout() == vec.LayoutWides {
			return a.Wides[0].Less(b.Wides[0])
		}
		return a.Ints[0] < b.Ints[0]
	}
	least, greatest := values[0], values[0]
	for _, v := range values {
		if below(v, least) {
			least = v
		}
		if below(greatest, v) {
			greatest = v
		}
	}
	return &vec.Vector{Type: typ, Len: 2, Ints: slices.Concat(least.Ints, greatest.Ints), Wides: slices.Concat(least.Wides, greatest.Wides)}
}

// monotoneIf marks a term whose operation is monotone, if that is so.
func (t *term) monotoneIf(so bool) *term {
	if t.value == nil {
		t.monotone = so
	}
	return t
}
