package condense

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// mostOpen is how many runs a worker condenses at once. The inputs of a union come side by side.
const mostOpen = 4

// Summary holds the partial result of some rows.
type Summary interface {
	// Take adds rows, as ops.Task.ReadInPieces describes. Their normalized keys are those of rowsort.InSlice, if the run tells slices apart.
	Take(batch *vec.Batch) error
	// Held returns how many rows Flush would give.
	Held() int
	// Flush gives what is held, and begins anew.
	Flush() error
}

// run is some slices that follow each other, and their summary.
type run struct {
	Summary
	slices vec.SliceRange
	// taken counts the rows of those slices so far, and given the rows that were emitted for them.
	taken, given int
}

type condenser struct {
	task  *ops.Task
	begin func(give func(*vec.Batch)) Summary
	level int
	open  []*run
}

// Read passes all of a Condensing step's inputs to summaries from begin, which emit their rows by calling give.
func Read(t *ops.Task, inputs int, begin func(give func(*vec.Batch)) Summary) error {
	c := &condenser{task: t, begin: begin}
	for range inputs {
		if err := t.Read(c.take); err != nil {
			return err
		}
	}
	for _, r := range c.open {
		if err := r.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (c *condenser) take(batch *vec.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	var made vec.SliceRange
	if c.task.Slices != nil {
		made = batch.Slices
	}
	r, err := c.runOf(made.First)
	if err != nil {
		return err
	}
	r.slices = r.slices.Cover(made)
	r.taken += batch.Rows
	return c.task.InPieces(batch, func(piece *vec.Batch) error {
		if c.task.Slices != nil {
			piece = rowsort.InSlice(piece, made.First)
		}
		return r.Take(piece)
	})
}

// runOf returns a slice's run. To begin one, it ends the one before.
func (c *condenser) runOf(slice int32) (*run, error) {
	together := func(r *run, level int) bool { return r.slices.First>>level == slice>>level }
	i := slices.IndexFunc(c.open, func(r *run) bool { return together(r, c.level) })
	if i >= 0 {
		return c.open[i], nil
	}
	i = c.before(slice)
	switch {
	case i >= 0 && together(c.open[i], c.level+1) && isTooShort(c.open[i].taken, c.open[i].given+c.open[i].Held(), c.level, len(c.task.Slices)):
		c.level++
		return c.open[i], nil
	case i >= 0:
	case len(c.open) == mostOpen:
		i = 0
	default:
		i = len(c.open)
		c.open = append(c.open, c.newRun())
	}
	r := c.open[i]
	err := r.Flush()
	*r = run{Summary: r.Summary, slices: vec.OneSlice(int(slice))}
	return r, err
}

func (c *condenser) newRun() *run {
	r := &run{}
	r.Summary = c.begin(func(out *vec.Batch) {
		out.Slices = r.slices
		r.given += out.Rows
		c.task.Emit(0, out)
	})
	return r
}

// before returns the open run that is nearest before a slice, or -1.
func (c *condenser) before(slice int32) int {
	nearest := -1
	for i, r := range c.open {
		if r.slices.Last < slice && (nearest < 0 || r.slices.Last > c.open[nearest].slices.Last) {
			nearest = i
		}
	}
	return nearest
}
