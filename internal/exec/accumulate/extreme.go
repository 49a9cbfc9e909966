package accumulate

import (
	"math"
	"unsafe"

	"github.com/reprise-flow/reprise/internal/vec"
)

// newExtreme returns the accumulator of min or max.
func newExtreme(of vec.Type, greatest bool) Accumulator {
	if of.Layout() == vec.LayoutInts || of == vec.Double {
		return &rankedExtreme{of: of, flip: -int64(vec.Bit(greatest))}
	}
	return newPooledExtreme(of, greatest, false)
}

// rankedExtreme is min or max for types whose values map to 64-bit integers, their ranks, in the same order.
type rankedExtreme struct {
	of vec.Type
	// flip has all bits set for max, since inverting them reverses the order.
	flip int64
	best []ranked
}

// ranked is the least of a group's flipped ranks so far.
type ranked struct {
	rank int64
	seen bool
}

func (e *rankedExtreme) Grow(groups int) {
	from := len(e.best)
	e.best = vec.Grow(e.best, groups)
	for i := from; i < groups; i++ {
		e.best[i].rank = math.MaxInt64
	}
}

func (e *rankedExtreme) Size() int              { return int(unsafe.Sizeof(ranked{})) * cap(e.best) }
func (e *rankedExtreme) StateTypes() []vec.Type { return []vec.Type{e.of} }

func (e *rankedExtreme) Add(ids []int32, values *vec.Vector) {
	ranks, best, flip := values.Ranks().Ints, e.best, e.flip
	if len(best) == 1 && len(ranks) > 0 {
		least := best[0].rank
		for _, rank := range ranks {
			least = min(least, rank^flip)
		}
		best[0] = ranked{least, true}
		return
	}
	for i, id := range ids {
		best[id] = ranked{min(best[id].rank, ranks[i]^flip), true}
	}
}

func (e *rankedExtreme) State(from, to int) []*vec.Vector {
	out := vec.New(e.of, to-from)
	for i, best := range e.best[from:to] {
		switch {
		case !best.seen:
			setNull(out, i)
		case e.of == vec.Double:
			out.Floats[i] = vec.FloatOfRank(best.rank ^ e.flip)
		default:
			out.Ints[i] = best.rank ^ e.flip
		}
	}
	return []*vec.Vector{out}
}

func (e *rankedExtreme) Merge(ids []int32, state []*vec.Vector)   { e.Add(ids, state[0]) }
func (e *rankedExtreme) Result(from, to int) (*vec.Vector, error) { return e.State(from, to)[0], nil }
