package aggregate

import (
	"fmt"

	"github.com/reprise-flow/reprise/internal/expr"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Aggregate gives one row for each group, or one for the whole input.
var Aggregate = operator.Definition{
	Type: "aggregate", Version: 1, Arity: operator.OneInput, Outputs: operator.Out,
	New: func() operator.Settings { return &settings{} },
}

type settings struct {
	GroupBy []operator.Column               `setting:"group_by"`
	Columns []operator.Entry[operator.Expr] `setting:"columns"`
}

// aggregate is a bound aggregate.
//
// Between its steps travels a table of the group's keys and then each call's columns: its state, or for a DISTINCT
// call one of its values. A row holds either all states or one such value, and null elsewhere.
type aggregate struct {
	in, between, out vec.Schema
	groupBy          []int
	keyTypes         []vec.Type
	calls            []call
	results          []*expr.Bound
}

// call is an aggregate function, whose columns between the steps are [first, last).
type call struct {
	expr.Call
	first, last int
}

func (s *settings) Bind(b *operator.Binder) []operator.Step {
	if len(s.GroupBy)+len(s.Columns) == 0 {
		b.Errorf(0, "aggregate needs `group_by` or `columns`")
		return nil
	}
	a, ok := &aggregate{in: b.Inputs[0].Schema}, false
	if a.groupBy, ok = b.Columns(a.in, s.GroupBy); !ok {
		return nil
	}
	var keys []int
	for i, column := range a.groupBy {
		f := a.in[column]
		a.between, a.out, a.keyTypes, keys = append(a.between, f), append(a.out, f), append(a.keyTypes, f.Type), append(keys, i)
	}
	a.bindResults(b, s.Columns)

	final := operator.Step{
		Phase:   "final",
		Inputs:  []operator.Input{{Port: "in", From: operator.PreviousStep, Need: operator.NeedKeys, Keys: keys}},
		Outputs: []operator.Output{{Port: "out", Table: operator.Table{Schema: a.out}, Blocking: true}},
		Start:   a.startFinal,
	}
	if len(keys) == 0 {
		final.MaxWorkers = 1
	}
	return []operator.Step{
		{Phase: "partial", Inputs: operator.In(), Outputs: operator.Gives(operator.Table{Schema: a.between}), Uses: a.uses, Start: a.startPartial},
		final,
	}
}

func (a *aggregate) bindResults(b *operator.Binder, columns []operator.Entry[operator.Expr]) {
	found := expr.NewAggregation(b.Scope(a.in), a.groupBy)
	for _, c := range columns {
		if a.out.Index(c.Name) >= 0 {
			b.Errorf(c.Line, "%q is already a column of group_by", c.Name)
			continue
		}
		result, err := found.Bind(c.Value.Tree)
		b.Check(c.Value.Line, err)
		f := vec.Field{Name: c.Name}
		if err == nil {
			f.Type = result.Type()
		}
		a.out, a.results = append(a.out, f), append(a.results, result)
	}
	for _, c := range found.Calls {
		first, types := len(a.between), newAccumulator(c).stateTypes()
		if c.Distinct {
			types = []vec.Type{c.Arg.Type()}
		}
		for _, t := range types {
			a.between = append(a.between, vec.Field{Name: fmt.Sprintf("%s#%d", c.Func, len(a.between)), Type: t})
		}
		a.calls = append(a.calls, call{c, first, len(a.between)})
	}
}

func (a *aggregate) uses([]vec.Columns) []vec.Columns {
	used := a.in.None()
	for _, column := range a.groupBy {
		used[column] = true
	}
	for _, c := range a.calls {
		if c.Arg != nil {
			c.Arg.Mark(used)
		}
	}
	return []vec.Columns{used}
}
