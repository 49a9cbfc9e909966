package aggregate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a partial worker keeps the states of different slices apart, so that a later run can reuse some of them.
//
// It condenses runs of 2^level slices that begin at a multiple of that. Workers choose their levels alone, but all end a run
// wherever the one with the highest level does. The level rises while states cost more to keep than they spare.

const (
	// freeStates is how many states all slices may have together, and each still be kept apart.
	freeStates = 64 << 10
	// batchStates is as many states as cost what one more stored batch does.
	batchStates = 256
	// rowsPerState is the fewest rows that a state must stand for, so that saving it hardly slows a first run.
	rowsPerState = 64
	// mostOpen is how many runs a worker condenses at once. The inputs of a union come side by side.
	mostOpen = 4
)

// condenser is a partial worker.
type condenser struct {
	*grouper
	task  *ops.Task
	level int
	// open has a table for each run of slices that is under way, the latest to be used last.
	open []*partial
}

func (g *grouper) runPartial(t *ops.Task, inputs int) error {
	c := &condenser{grouper: g, task: t}
	for range inputs {
		if err := t.Read(c.take); err != nil {
			return err
		}
	}
	for _, p := range c.open {
		if err := p.flush(); err != nil {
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
	p, err := c.tableFor(made.First)
	if err != nil {
		return err
	}
	p.slices = p.slices.Cover(made)
	p.rows += batch.Rows
	return c.task.InPieces(batch, func(piece *vec.Batch) error {
		if c.task.Slices != nil {
			piece = rowsort.InSlice(piece, made.First)
		}
		return p.take(piece)
	})
}

// tableFor returns the table of a slice's run. To begin a run, it ends the one before.
func (c *condenser) tableFor(slice int32) (*partial, error) {
	together := func(p *partial, level int) bool { return p.slices.First>>level == slice>>level }
	i := slices.IndexFunc(c.open, func(p *partial) bool { return together(p, c.level) })
	if i >= 0 {
		return c.open[i], nil
	}
	i = c.before(slice)
	switch {
	case i >= 0 && together(c.open[i], c.level+1) && c.isTooShort(c.open[i]):
		c.level++
		return c.open[i], nil
	case i >= 0:
	case len(c.open) == mostOpen:
		i = 0
	default:
		i = len(c.open)
		c.open = append(c.open, c.newPartial(c.task))
	}
	p := c.open[i]
	err := p.flush()
	p.slices = vec.OneSlice(int(slice))
	p.rows, p.passed = 0, 0
	return p, err
}

// before returns the open run that is nearest before a slice, or -1.
func (c *condenser) before(slice int32) int {
	nearest := -1
	for i, p := range c.open {
		if p.slices.Last < slice && (nearest < 0 || p.slices.Last > c.open[nearest].slices.Last) {
			nearest = i
		}
	}
	return nearest
}

// isTooShort reports whether a run had better go on. After a change, a later run computes one run of slices and merges the
// states of all, and the two together cost least where they are equal.
func (c *condenser) isTooShort(p *partial) bool {
	states := p.passed + p.held()
	ofAll := (states + batchStates) * len(c.task.Slices)
	return ofAll > freeStates && (p.rows < rowsPerState*states || p.rows<<c.level < ofAll)
}

// renumber is the partial step's Renumber, or nil if its rows hold no position.
func (g *grouper) renumber() func(*vec.Batch, []int32) {
	var placed []int
	for _, c := range g.calls {
		for column := c.first; column < c.last && c.Func.DependsOnOrder() && !c.Distinct; column++ {
			placed = append(placed, column)
		}
	}
	if placed == nil {
		return nil
	}
	return func(saved *vec.Batch, numbers []int32) {
		for _, column := range placed {
			rowsort.Renumber(saved.Cols[column].Children[0], saved.Cols[column].Nulls, numbers)
		}
	}
}
