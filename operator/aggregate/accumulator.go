package aggregate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// accumulator computes one aggregate function for groups numbered from 0. It is never given a null.
type accumulator interface {
	grow(groups int)
	// add adds values[i] to group ids[i].
	add(ids []int32, values *vec.Vector)
	// stateTypes are the types of the columns that state gives and merge takes. A row whose first is null is empty.
	stateTypes() []vec.Type
	state(from, to int) []*vec.Vector
	merge(ids []int32, state []*vec.Vector)
	result(from, to int) (*vec.Vector, error)
}

func newAccumulator(c expr.Call) accumulator {
	switch {
	case c.Func == "count":
		return &counter{}
	case c.Func == "min" || c.Func == "max":
		return &extreme{of: c.Type, max: c.Func == "max"}
	case c.Arg.Type() == vec.Double:
		return &floatSum{average: c.Func == "avg"}
	default:
		return &integerSum{gives: c.Type, scale: int(c.Arg.Type().Scale)}
	}
}

// grown returns the slice with n elements, the new ones zero.
func grown[T any](values []T, n int) []T {
	if n > cap(values) {
		values = slices.Grow(values, max(n-len(values), len(values)))
	}
	return values[:n]
}

// setNull marks a row of a vector that is being filled in.
func setNull(v *vec.Vector, row int) {
	if v.Nulls == nil {
		v.Nulls = make([]bool, v.Len)
	}
	v.Nulls[row] = true
}

type counter struct{ counts []int64 }

func (c *counter) grow(groups int)        { c.counts = grown(c.counts, groups) }
func (c *counter) stateTypes() []vec.Type { return []vec.Type{vec.Int} }

func (c *counter) add(ids []int32, _ *vec.Vector) {
	counts := c.counts
	if len(counts) == 1 {
		counts[0] += int64(len(ids))
		return
	}
	for _, id := range ids {
		counts[id]++
	}
}

func (c *counter) state(from, to int) []*vec.Vector {
	return []*vec.Vector{{Type: vec.Int, Len: to - from, Ints: c.counts[from:to:to]}}
}

func (c *counter) merge(ids []int32, state []*vec.Vector) {
	for i, id := range ids {
		c.counts[id] += state[0].Ints[i]
	}
}

func (c *counter) result(from, to int) (*vec.Vector, error) { return c.state(from, to)[0], nil }
