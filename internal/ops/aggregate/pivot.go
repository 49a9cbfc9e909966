package aggregate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/columnmatch"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a pivot is bound. Its first two steps aggregate by the group's columns and those of `on`, which gives the
// cells: rows with the group's columns, each call's result, and a struct of the `on` values as text. The cells tell the columns, and
// a third step then spreads them over those. So the work on the input does not grow with the number of columns.

// mostPivoted is the most columns that a pivot adds.
const mostPivoted = 10_000

// Pivot makes a column of each value.
var Pivot = ops.Definition{
	Type: "pivot", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Gives one row for each group, in no order, with columns for each value that the data has in `on`. It adds at most 10,000.",
	New:     func() ops.Settings { return &pivotSettings{} },
}

type pivotSettings struct {
	On      []ops.Column          `setting:"on,required" doc:"The columns whose values name the new ones, in the order of their text. Several give every combination, joined by _. A null names none."`
	Columns []ops.Entry[ops.Expr] `setting:"columns,required" doc:"What to compute for each value, as in aggregate. If there are several, each one's name follows the value after _."`
	GroupBy []ops.Column          `setting:"group_by" doc:"The columns to group by. The default is all that on and columns do not use, and [] is none."`
}

// pivot is a bound operator.
type pivot struct {
	*grouper
	// groupBy and on are the two parts of the grouper's keys.
	groupBy, on vec.Schema
	// results are over the group's columns and the calls' results, and names has those of their entries.
	results []*expr.Bound
	names   []string
}

func (s *pivotSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0].Schema
	on, okOn := b.ColumnsOrAll(in, s.On, "on")
	groupBy, okGroups := b.Columns(in, s.GroupBy)
	if len(s.Columns) == 0 {
		b.Errorf(b.Lines["columns"], "columns is empty")
		return nil
	}
	if !okOn || !okGroups {
		return nil
	}
	if s.GroupBy == nil {
		groupBy = s.unused(in, on)
	}
	p := &pivot{grouper: &grouper{}, groupBy: in.Pick(groupBy), on: in.Pick(on)}
	found := b.Aggregation(in, groupBy)
	for _, c := range s.Columns {
		p.results = append(p.results, b.Aggregate(found, c.Value))
		p.names = append(p.names, c.Name)
	}
	if slices.Contains(p.results, nil) {
		return nil
	}
	if len(found.Calls) == 0 {
		b.Errorf(b.Lines["columns"], "columns needs an aggregate function, such as sum(x) or first(x)")
		return nil
	}
	p.describeCells(found.Calls)
	steps := p.stepsOf(found, in, plainKeys(in, slices.Concat(groupBy, on)))
	steps[len(steps)-1].Learn = p.learn
	if b.Learned == nil {
		return steps
	}
	return append(steps, p.spreading(b.Learned))
}

// unused returns the columns that neither `on` nor `columns` names.
func (s *pivotSettings) unused(in vec.Schema, on []int) (columns []int) {
	used := in.Marked(on)
	for _, c := range s.Columns {
		used.Add(in.Marked(c.Value.Tree.Columns(in)))
	}
	for column := range in {
		if !used[column] {
			columns = append(columns, column)
		}
	}
	return columns
}

// describeCells sets the grouper's keys, output and finish.
func (p *pivot) describeCells(calls []expr.Call) {
	p.keys = columnmatch.Numbered(slices.Concat(p.groupBy, p.on))
	p.out = slices.Clone(p.groupBy)
	for _, c := range calls {
		p.out = append(p.out, vec.Field{Name: fmt.Sprint(c.Func), Type: c.Type})
	}
	var texts vec.Schema
	for _, f := range p.on {
		texts = append(texts, vec.Field{Name: f.Name, Type: vec.Text})
	}
	place := vec.Field{Name: "on", Type: vec.Struct(texts)}
	p.out = columnmatch.Numbered(append(p.out, place))
	p.finish = func(totals *vec.Batch) (*vec.Batch, error) {
		places := &vec.Vector{Type: place.Type, Len: totals.Rows}
		for _, values := range totals.Cols[len(p.groupBy):len(p.keys)] {
			text, err := expr.Cast(values, vec.Text)
			if err != nil {
				return nil, err
			}
			places.Children = append(places.Children, text)
		}
		return &vec.Batch{Cols: slices.Concat(totals.Cols[:len(p.groupBy)], totals.Cols[len(p.keys):], []*vec.Vector{places}), Rows: totals.Rows}, nil
	}
}

// learn returns a field for each value of each `on` column, in order. Its name is the column's number, a colon and the value.
func (p *pivot) learn(next func() (*vec.Vector, error)) (vec.Schema, error) {
	seen := make([]map[string]bool, len(p.on))
	for i := range seen {
		seen[i] = map[string]bool{}
	}
	for {
		places, err := next()
		if err != nil {
			return nil, err
		}
		if places == nil {
			break
		}
		for i, values := range places.Children {
			for row := 0; row < values.Len && len(seen[i]) <= mostPivoted; row++ {
				if !values.IsNull(row) {
					seen[i][string(values.At(row))] = true
				}
			}
		}
	}
	count := len(p.results)
	for _, values := range seen {
		count = min(count*len(values), mostPivoted+1)
	}
	learned := vec.Schema{}
	switch {
	case count > mostPivoted:
		return nil, fmt.Errorf("the values of %s would make more than %d columns; filter the input, or use aggregate", strings.Join(p.on.Names(), ", "), mostPivoted)
	case count == 0 && len(p.groupBy) == 0:
		return nil, errors.New("`on` has no value and there is nothing to group by, so the result would have no column")
	case count == 0:
		return learned, nil
	}
	for i, values := range seen {
		for _, value := range slices.Sorted(maps.Keys(values)) {
			learned = append(learned, vec.Field{Name: strconv.Itoa(i) + ":" + value, Type: vec.Text})
		}
	}
	return learned, nil
}

// spreading returns the last step, given what learn has told.
func (p *pivot) spreading(learned vec.Schema) ops.Step {
	s := &spread{pivot: p, schema: slices.Clone(p.groupBy)}
	labels := []string{""}
	for i := range p.on {
		numbers := map[string]int{}
		var values, longer []string
		for _, f := range learned {
			if value, own := strings.CutPrefix(f.Name, strconv.Itoa(i)+":"); own {
				numbers[value] = len(values)
				values = append(values, value)
			}
		}
		for _, label := range labels {
			for _, value := range values {
				longer = append(longer, label+"_"+value)
			}
		}
		s.numbers, labels = append(s.numbers, numbers), longer
	}
	s.slots = len(labels)
	for _, label := range labels {
		for i, result := range p.results {
			s.schema = append(s.schema, result.Field(p.nameOf(label[1:], i)))
		}
	}
	s.schema = columnmatch.Numbered(s.schema)
	return ops.Step{
		Inputs:     []ops.Input{{Port: "in", From: ops.PreviousStep, Need: ops.NeedKeys, Keys: p.keyColumns[:len(p.groupBy)]}},
		Outputs:    ops.Blocks(ops.Table{Schema: s.schema}),
		MaxWorkers: vec.Bit(len(p.groupBy) == 0),
		Start:      ops.Sequential(s.run),
	}
}

// nameOf returns the name of the column for some values and one of the results.
func (p *pivot) nameOf(label string, result int) string {
	switch {
	case len(p.results) > 1:
		return label + "_" + p.names[result]
	case label == "":
		return "''"
	}
	return label
}
