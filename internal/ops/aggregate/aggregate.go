package aggregate

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Aggregate gives one row for each group, or one for the whole input.
var Aggregate = ops.Definition{
	Type: "aggregate", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Gives one row for each group, in no order. Null keys form one group.",
	New:     func() ops.Settings { return &settings{} },
}

type settings struct {
	GroupBy []ops.GroupKey        `setting:"group_by" doc:"The columns or expressions to group by. An expression without a name is called by its text. Without them the whole input is one group, even if it is empty."`
	Columns []ops.Entry[ops.Expr] `setting:"columns" doc:"The columns to add, each an expression over aggregate functions and the group's columns."`
}

func (s *settings) Bind(b *ops.Binder) []ops.Step {
	if len(s.GroupBy)+len(s.Columns) == 0 {
		b.Errorf(0, "aggregate needs `group_by` or `columns`")
		return nil
	}
	in := b.Inputs[0].Schema
	keys := bindKeys(b, in, s.GroupBy)
	if keys == nil {
		return nil
	}
	g := &grouper{keys: keys.fields, out: slices.Clone(keys.fields)}
	found := b.Aggregation(keys.scope, keys.columns)
	var results []*expr.Bound
	for _, c := range s.Columns {
		if g.keys.Index(c.Name) >= 0 {
			b.Errorf(c.Line, "%q is already a column of group_by", c.Name)
			continue
		}
		earlier := len(found.Calls)
		result := b.Aggregate(found, keys.referring(c.Value))
		calls := found.Calls[earlier:]
		b.Properties.MayFail("column "+c.Name, func(known expr.Known) bool {
			return result.CanFail() || slices.ContainsFunc(calls, func(c expr.Call) bool { return c.CanFailWithin(known) })
		})
		g.out = append(g.out, result.Field(c.Name))
		results = append(results, result)
	}
	results = expr.Together(results, nil)
	g.finish = func(totals *vec.Batch) (*vec.Batch, error) { return g.evaluate(results, totals) }
	b.Properties.IgnoresOrder = !slices.ContainsFunc(found.Calls, func(c expr.Call) bool { return c.Func.DependsOnOrder() })
	keys.declare(&b.Properties, len(results))
	return g.stepsOf(found, in, keys)
}

// Test returns the steps, the last of them with a phase, that give one row if a condition over aggregates of the whole
// input is true, and else none.
func Test(b *ops.Binder, condition ops.Expr, phase string) []ops.Step {
	in := b.Inputs[0].Schema
	g := &grouper{out: vec.Schema{{Name: phase, Type: vec.Boolean}}}
	found := b.Aggregation(in, nil)
	result := b.Aggregate(found, condition)
	if result != nil && result.Type() != vec.Boolean {
		b.Errorf(condition.Line, "%s must be true or false, but is %s", phase, result.Type())
	}
	g.finish = func(totals *vec.Batch) (*vec.Batch, error) {
		rows, err := result.Select(totals, nil)
		return &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Boolean, len(rows))}, Rows: len(rows)}, err
	}
	steps := g.stepsOf(found, in, plainKeys(in, nil))
	steps[len(steps)-1].Phase = phase
	return steps
}

func (g *grouper) stepsOf(found *expr.Aggregation, in vec.Schema, groupBy *groupKeys) []ops.Step {
	args := make([]*expr.Bound, len(found.Calls))
	for i, c := range found.Calls {
		args[i] = c.Arg
	}
	args = expr.Together(args, nil)
	for i, c := range found.Calls {
		c.Arg = args[i]
		g.calls = append(g.calls, call{Function: accumulate.Of(c)})
	}
	g.prepare = func(_ int, batch *vec.Batch) (keys, values []*vec.Vector, err error) {
		keys, err = groupBy.of(batch)
		values = make([]*vec.Vector, len(g.calls))
		var memo expr.Memo
		for i := 0; i < len(values) && err == nil; i++ {
			values[i], err = g.calls[i].ValuesWith(batch, &memo)
		}
		return keys, values, err
	}
	return g.steps(1, func([]vec.Columns) []vec.Columns {
		used := in.None()
		groupBy.mark(used)
		for _, c := range g.calls {
			c.Mark(used)
		}
		return []vec.Columns{used}
	})
}

func (g *grouper) evaluate(results []*expr.Bound, totals *vec.Batch) (*vec.Batch, error) {
	out := &vec.Batch{Cols: slices.Clone(totals.Cols[:len(g.keys)]), Rows: totals.Rows}
	var memo expr.Memo
	for _, result := range results {
		values, err := result.EvalWith(totals, &memo)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", g.out[len(out.Cols)].Name, err)
		}
		out.Cols = append(out.Cols, values)
	}
	return out, nil
}
