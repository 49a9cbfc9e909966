package accumulate

import (
	"bytes"
	"math"
	"slices"
	"unsafe"

	"github.com/reprise-flow/reprise/internal/vec"
)

// newExtreme returns the accumulator of min or max.
func newExtreme(of vec.Type, greatest bool) Accumulator {
	if of.Layout() == vec.LayoutInts || of == vec.Double {
		return &rankedExtreme{of: of, flip: -int64(vec.Bit(greatest))}
	}
	return &pooledExtreme{better: 2*vec.Bit(greatest) - 1, pool: vec.AllNull(of, 1)}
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

// leastGarbage is how many bytes a pool may always grow by before it is compacted.
const leastGarbage = 64 << 10

// pooledExtreme is min or max for any type. Each batch appends its groups' new extremes to a pool, which is compacted
// now and then to drop the superseded ones. Row 0 of the pool is a null, for groups without a value.
type pooledExtreme struct {
	// better is what vec.Compare gives for a value that beats another.
	better int
	pool   *vec.Vector
	// compacted is the pool's size after the last compaction.
	compacted int
	// at holds the row of the pool that has each group's extreme. winner is scratch space for Add: the row of the batch
	// that beats that extreme, plus one, or 0 if none does.
	at, winner []int32
	rows       []int32
}

func (e *pooledExtreme) Grow(groups int) {
	e.at = vec.Grow(e.at, groups)
	e.winner = vec.Grow(e.winner, groups)
}

func (e *pooledExtreme) Size() int              { return 8*cap(e.at) + 2*e.pool.Size() }
func (e *pooledExtreme) StateTypes() []vec.Type { return []vec.Type{e.pool.Type} }

func (e *pooledExtreme) Add(ids []int32, values *vec.Vector) {
	var changed []int32
	values = values.Compact()
	for _, i := range e.contenders(ids, values) {
		i, id := int(i), ids[i]
		if winner := e.winner[id]; winner > 0 {
			if vec.Compare(values, i, values, int(winner-1)) == e.better {
				e.winner[id] = int32(i + 1)
			}
		} else if e.at[id] == 0 || vec.Compare(values, i, e.pool, int(e.at[id])) == e.better {
			e.winner[id] = int32(i + 1)
			changed = append(changed, id)
		}
	}
	rows := make([]int32, len(changed))
	for i, id := range changed {
		rows[i] = e.winner[id] - 1
		e.at[id] = int32(e.pool.Len + i)
		e.winner[id] = 0
	}
	e.pool.Append(values.Gather(rows))
	if e.pool.Len > len(e.at)+len(e.at)/2 && e.pool.Size() > 2*e.compacted+leastGarbage {
		e.compact()
	}
}

// contenders returns the rows that may beat their groups' extremes. Most values do not, and for text a quick pass tells that.
func (e *pooledExtreme) contenders(ids []int32, values *vec.Vector) []int32 {
	e.rows = vec.Resize(e.rows, len(ids))
	if values.Type.Layout() != vec.LayoutBytes {
		return vec.Sequence(e.rows, len(ids))
	}
	for i, id := range ids {
		e.rows[i] = e.at[id]
	}
	e.pool.Touch(e.rows)
	kept := 0
	for i, at := range e.rows {
		e.rows[kept] = int32(i)
		kept += vec.Bit(at == 0 || bytes.Compare(values.At(i), e.pool.At(int(at))) == e.better)
	}
	return e.rows[:kept]
}

func (e *pooledExtreme) compact() {
	live := []int32{0}
	for id, row := range e.at {
		if row > 0 {
			e.at[id] = int32(len(live))
			live = append(live, row)
		}
	}
	e.pool = e.pool.Gather(live)
	e.compacted = e.pool.Size()
}

func (e *pooledExtreme) State(from, to int) []*vec.Vector {
	out := e.pool.Gather(e.at[from:to])
	if !slices.Contains(out.Nulls, true) {
		out.Nulls = nil
	}
	return []*vec.Vector{out}
}

func (e *pooledExtreme) Merge(ids []int32, state []*vec.Vector)   { e.Add(ids, state[0]) }
func (e *pooledExtreme) Result(from, to int) (*vec.Vector, error) { return e.State(from, to)[0], nil }

// outermost computes first and last, as the value in the least or greatest Placed pair.
type outermost struct{ Accumulator }

func (o outermost) Result(from, to int) (*vec.Vector, error) {
	return o.State(from, to)[0].Field(1), nil
}
