package order

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/condense"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a sort finds its first rows in two steps, so that those of unchanged slices can be reused. Between the
// steps each row has one more column, its place in the input, which breaks ties.

// inSlices returns the two steps that do the work of one whole.
func inSlices(whole ops.Step, in ops.Table, by []expr.SortKey, first int64) []ops.Step {
	place := len(in.Schema)
	name := "place"
	for in.Schema.Index(name) >= 0 {
		name += "#"
	}
	between := ops.Table{Schema: append(slices.Clip(in.Schema), vec.Field{Name: name, Type: vec.Bytes})}
	uses := func(wanted vec.Columns) vec.Columns {
		if whole.Uses == nil {
			return in.Schema.All()
		}
		return whole.Uses([]vec.Columns{wanted[:place]})[0]
	}
	partial := ops.Step{
		Phase: "partial", Inputs: ops.In(), Outputs: ops.Gives(between), RuntimeFilters: whole.RuntimeFilters, OneSided: true,
		Slicing:  ops.Condensing,
		Uses:     func(wanted []vec.Columns) []vec.Columns { return []vec.Columns{uses(wanted[0])} },
		Renumber: func(saved *vec.Batch, numbers []int32) { rowsort.Renumber(saved.Cols[place], nil, numbers) },
		Start:    startPartial(by, first),
	}
	final := ops.Step{
		Inputs: []ops.Input{{Port: "in", From: ops.PreviousStep}}, Outputs: whole.Outputs, MaxWorkers: 1,
		Uses: func(wanted []vec.Columns) []vec.Columns {
			return []vec.Columns{append(slices.Clip(uses(wanted[0])), true)}
		},
		Start: start(in, by, func(batch *vec.Batch) (*vec.Batch, []rowsort.Key, error) {
			rows := &vec.Batch{Cols: batch.Cols[:place], Rows: batch.Rows}
			if in.Ordered {
				rows.Span = vec.Whole() // no two rows tie, and the sorter must not look for values to tell them apart
			}
			keys, err := rowsort.Keys(by, rows)
			return rows, append(keys, rowsort.Key{Values: batch.Cols[place]}), err
		}, first),
	}
	return []ops.Step{partial, final}
}

func startPartial(by []expr.SortKey, first int64) func(ops.Env) ops.Factory {
	return func(env ops.Env) ops.Factory {
		ofAll := newTop(by, first, env)
		return ops.Sequential(func(t *ops.Task) error {
			return condense.Read(t, 1, func(give func(*vec.Batch)) condense.Summary {
				l := &leaders{task: t, by: by, first: first, top: ofAll, give: give}
				l.reset()
				return l
			})
		})(env)
	}
}

// leaders is the condense.Summary that holds the first rows.
type leaders struct {
	task   *ops.Task
	by     []expr.SortKey
	first  int64
	give   func(*vec.Batch)
	top    *top
	sorter *rowsort.Sorter
	// added counts the rows that the sorter was given, and unbeaten is scratch space.
	added    int
	unbeaten []int32
}

func (l *leaders) reset() {
	// Rows that are to be reused must not depend on other slices, so no row of those may turn them away.
	if l.task.Slices != nil {
		l.top = newTop(l.by, l.first, ops.Env{})
	}
	l.sorter = rowsort.New(l.task.Space, l.task.Pause)
	l.sorter.Keep = l.first
	l.sorter.Threshold = l.top.threshold
	l.added = 0
}

func (l *leaders) Take(batch *vec.Batch) error {
	keys, err := rowsort.Keys(l.by, batch)
	if err != nil {
		return err
	}
	if l.unbeaten = l.top.threshold.Unbeaten(keys[0], batch.Rows, l.unbeaten); len(l.unbeaten) == 0 {
		return nil
	}
	rows := batch.Keep(l.task.Wanted[0])
	if len(l.unbeaten) < batch.Rows {
		rows, keys = rowsort.Gather(rows, keys, l.unbeaten)
	}
	rows.Span = batch.Span
	rows.Cols = append(rows.Cols, rowsort.Encode(nil, rows))
	l.added += rows.Rows
	defer l.top.publishOnceSet()
	return l.sorter.Add(rows, keys)
}

func (l *leaders) Held() int { return min(l.added, int(l.first)) }

func (l *leaders) Flush() error {
	if l.added == 0 {
		return nil
	}
	defer l.reset()
	defer l.sorter.Close()
	sorted, err := l.sorter.Sorted(l.task.BatchRows)
	if err != nil {
		return err
	}
	return l.task.Drain(sorted, func(batch *vec.Batch) error {
		l.give(batch)
		return nil
	})
}
