package accumulate

import (
	"github.com/reprise-flow/reprise/internal/exec/grouping"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Collector computes any aggregate function within a memory budget, spilling if it must. Its caller removes nulls.
type Collector interface {
	Grow(groups int)
	// Add adds row i of the columns to group ids[i].
	Add(ids []int32, cols []*vec.Vector) error
	// Finish is called once, after the last Add and before the first Result.
	Finish() error
	// Result returns the results of groups [from, to). Calls must go through the groups in order, from first to last.
	Result(from, to int) (*vec.Vector, error)
	// Weigh adds to weights[g] an estimate of the bytes in group g's result so far. Only holistic functions add
	// anything.
	Weigh(weights []int)
	// Size returns the bytes that the caller must count against the budget: those that the collector has not claimed
	// itself.
	Size() int
	Close()
}

// Collector returns an empty collector whose Add takes one column, the function's Values. It calls pause between pieces
// of work.
func (f Function) Collector(space *spill.Space, pause func() error) Collector {
	var c Collector
	switch {
	case f.selects():
		c = newSelected(f, space, pause)
	case f.Holistic():
		c = newSorted(f, space, pause)
	default:
		c = Collecting(f.Accumulator())
	}
	if !f.Distinct {
		return c
	}
	return f.Deduplicating(c, true, space, pause)
}

// Deduplicating returns a collector that passes each of a group's values on to another only once. Unless it is grouped, all
// values are in group 0.
func (f Function) Deduplicating(c Collector, grouped bool, space *spill.Space, pause func() error) Collector {
	pairs, keys := vec.Schema{{Type: f.Takes}}, []int{0}
	if grouped {
		pairs, keys = append(pairs, vec.Field{Type: vec.Int}), append(keys, 1)
	}
	var rows, ids []int32
	return distinct{c, grouped, grouping.New(space, pause, pairs, keys, grouping.Repeats(func(b *vec.Batch, earlier []uint64) error {
		rows = vec.Resize(rows, len(earlier))
		fresh := 0
		for row, count := range earlier {
			rows[fresh] = int32(row)
			fresh += vec.Bit(count == 0)
		}
		ids = vec.Resize(ids, fresh)
		clear(ids)
		for i := 0; i < fresh && grouped; i++ {
			ids[i] = int32(b.Cols[1].Ints[rows[i]])
		}
		// -0 and 0 are one distinct value. Normalizing it keeps the result from depending on which came first.
		return c.Add(ids, []*vec.Vector{b.Cols[0].Gather(rows[:fresh]).AsKeys()})
	}))}
}

// Collecting returns a collector that adds its values to an accumulator.
func Collecting(a Accumulator) Collector { return accumulating{a} }

type accumulating struct{ Accumulator }

func (a accumulating) Add(ids []int32, cols []*vec.Vector) error {
	a.Accumulator.Add(ids, cols[0])
	return nil
}

func (accumulating) Finish() error { return nil }
func (accumulating) Weigh([]int)   {}
func (accumulating) Close()        {}

type distinct struct {
	Collector
	grouped bool
	pairs   *grouping.Table
}

func (d distinct) Add(ids []int32, cols []*vec.Vector) error {
	pairs := &vec.Batch{Cols: []*vec.Vector{cols[0]}, Rows: len(ids)}
	if d.grouped {
		pairs.Cols = append(pairs.Cols, IDs(ids))
	}
	return d.pairs.Add(pairs)
}

func (d distinct) Finish() error {
	if err := d.pairs.Finish(); err != nil {
		return err
	}
	return d.Collector.Finish()
}

// IDs returns group numbers as an int column.
func IDs(ids []int32) *vec.Vector {
	v := vec.New(vec.Int, len(ids))
	for i, id := range ids {
		v.Ints[i] = int64(id)
	}
	return v
}
