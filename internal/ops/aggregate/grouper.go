package aggregate

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// grouper is a bound operator of this package.
//
// Between its steps travels a table of the group's keys and then each call's columns: one of its values and, if it merges, its
// state. A row brings either or neither, and the other columns are null.
type grouper struct {
	keys, out vec.Schema
	calls     []call
	// prepare returns the keys of a batch of one of the inputs, and the values for each call.
	prepare func(input int, b *vec.Batch) (keys, values []*vec.Vector, err error)
	// finish makes output rows of a batch that has the keys and then each call's result.
	finish func(totals *vec.Batch) (*vec.Batch, error)

	between    vec.Schema
	keyColumns []int
}

// call is an aggregate function, whose columns between the steps are [first, last). The first is its value.
type call struct {
	accumulate.Function
	first, last int
}

// merges reports whether the call's states can travel in place of its values.
func (c call) merges() bool { return !c.Distinct && !c.Holistic() }

// counts reports whether the call reads only which of its values are null. Those travel as booleans.
func (c call) counts() bool { return c.Func == expr.Count && !c.Distinct }

// steps returns the steps of an operator with so many inputs, of which it reads the columns that uses gives.
func (g *grouper) steps(inputs int, uses func([]vec.Columns) []vec.Columns) []ops.Step {
	for i, key := range g.keys {
		g.between = append(g.between, key)
		g.keyColumns = append(g.keyColumns, i)
	}
	for i, c := range g.calls {
		types := []vec.Type{c.Takes}
		if c.counts() {
			types[0] = vec.Boolean
		}
		if c.merges() {
			types = append(types, c.Accumulator().StateTypes()...)
		}
		g.calls[i].first = len(g.between)
		g.calls[i].last = len(g.between) + len(types)
		for _, t := range types {
			g.between = append(g.between, vec.Field{Name: fmt.Sprintf("%s#%d", c.Func, len(g.between)), Type: t})
		}
	}
	partial := ops.Step{Phase: "partial", Outputs: ops.Gives(ops.Table{Schema: g.between}), Uses: uses}
	for input := range inputs {
		partial.Inputs = append(partial.Inputs, ops.Input{Port: "in", From: input})
	}
	if inputs == 1 {
		partial.Slicing = ops.Condensing
		partial.Renumber = g.renumber()
	}
	partial.Start = ops.Sequential(func(t *ops.Task) error { return g.runPartial(t, inputs) })
	final := ops.Step{
		Phase:      "final",
		Inputs:     []ops.Input{{Port: "in", From: ops.PreviousStep, Need: ops.NeedKeys, Keys: g.keyColumns}},
		Outputs:    ops.Blocks(ops.Table{Schema: g.out}),
		MaxWorkers: vec.Bit(len(g.keys) == 0),
		Start:      ops.Sequential(g.runFinal),
	}
	if column, ok := g.dividingColumn(); ok {
		final.Inputs[0].Keys = []int{column}
		final.MaxWorkers, final.Together, final.Start = 0, true, g.startDivided
	}
	return []ops.Step{partial, final}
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
