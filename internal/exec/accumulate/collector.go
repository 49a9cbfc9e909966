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
	pairs := vec.Schema{{Type: vec.Int}, {Type: f.Takes}}
	return distinct{c, grouping.New(space, pause, pairs, []int{0, 1}, grouping.Repeats(func(b *vec.Batch, earlier []uint64) error {
		var rows, ids []int32
		for row, count := range earlier {
			if count == 0 {
				rows = append(rows, int32(row))
				ids = append(ids, int32(b.Cols[0].Ints[row]))
			}
		}
		// -0 and 0 are one distinct value. Normalizing it keeps the result from depending on which came first.
		return c.Add(ids, []*vec.Vector{b.Cols[1].Gather(rows).AsKeys()})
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

// distinct implements DISTINCT: it passes each pair of a group and a value on to its Collector only once.
type distinct struct {
	Collector
	pairs *grouping.Table
}

func (d distinct) Add(ids []int32, cols []*vec.Vector) error {
	return d.pairs.Add(&vec.Batch{Cols: []*vec.Vector{IDs(ids), cols[0]}, Rows: len(ids)})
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
