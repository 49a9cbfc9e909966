package accumulate

import (
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Accumulator computes an aggregate function that needs only a small state for each group. Its caller removes nulls,
// and repeated values under DISTINCT, before it sees them.
type Accumulator interface {
	Grow(groups int)
	// Add adds values[i] to group ids[i].
	Add(ids []int32, values *vec.Vector)
	// StateTypes are the types of the columns of partial state, which State returns and Merge takes. A row that is null
	// in the first column stands for a group without values.
	StateTypes() []vec.Type
	State(from, to int) []*vec.Vector
	Merge(ids []int32, state []*vec.Vector)
	Result(from, to int) (*vec.Vector, error)
	// Size returns the bytes that the states take.
	Size() int
}

// Accumulator returns an empty accumulator of a function that is not Holistic.
func (f Function) Accumulator() Accumulator {
	if s := statisticOf(f.Func); s != nil {
		return newSummed(s)
	}
	switch f.Func {
	case expr.BitAnd, expr.BitOr, expr.BitXor:
		return &bitwise{function: f.Func}
	case expr.Count:
		return &counter{}
	case expr.Min, expr.Max:
		return newExtreme(f.Type, f.Func == expr.Max)
	case expr.First, expr.Last:
		return outermost{newPooledExtreme(f.Takes, f.Func == expr.Last, true)}
	case expr.Sum, expr.Avg:
		if f.Takes == vec.Double {
			return &floatSum{average: f.Func == expr.Avg}
		}
		if f.Takes == vec.Interval {
			return &intervalSum{average: f.Func == expr.Avg}
		}
		return &integerSum{gives: f.Type, scale: int(f.Takes.Scale)}
	default:
		return &spread{function: f.Func}
	}
}

type counter struct{ counts []int64 }

func (c *counter) Grow(groups int)        { c.counts = vec.Grow(c.counts, groups) }
func (c *counter) Size() int              { return 8 * cap(c.counts) }
func (c *counter) StateTypes() []vec.Type { return []vec.Type{vec.Int} }

func (c *counter) Add(ids []int32, _ *vec.Vector) {
	counts := c.counts
	if len(counts) == 1 {
		counts[0] += int64(len(ids))
		return
	}
	for _, id := range ids {
		counts[id]++
	}
}

func (c *counter) State(from, to int) []*vec.Vector {
	return []*vec.Vector{{Type: vec.Int, Len: to - from, Ints: c.counts[from:to:to]}}
}

func (c *counter) Merge(ids []int32, state []*vec.Vector) {
	for i, id := range ids {
		c.counts[id] += state[0].Ints[i]
	}
}

func (c *counter) Result(from, to int) (*vec.Vector, error) { return c.State(from, to)[0], nil }
