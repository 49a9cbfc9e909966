package order

import (
	"math"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Limit keeps a stretch of rows: the first in the input's order or, where there is none, those with the least values.
var Limit = ops.Definition{
	Type: "limit", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Keeps the first rows or, if the input has no order, those with the least values.",
	New:     func() ops.Settings { return &limitSettings{} },
}

type limitSettings struct {
	Count  *int64 `setting:"count" doc:"How many rows to keep. With an offset, the default is all the rest."`
	Offset int64  `setting:"offset" doc:"How many rows to skip first."`
}

func (s *limitSettings) Bind(b *ops.Binder) []ops.Step {
	count := int64(math.MaxInt64)
	if s.Count != nil {
		count = *s.Count
	} else if _, set := b.Lines["offset"]; !set {
		b.Errorf(0, "limit needs `count`")
	}
	if count < 0 {
		b.Errorf(b.Lines["count"], "count must not be negative")
	}
	if s.Offset < 0 {
		b.Errorf(b.Lines["offset"], "offset must not be negative")
	}
	in := b.Inputs[0]
	wanted := stretch{skip: s.Offset, left: count}
	step := ops.Step{Inputs: ops.In(), Outputs: ops.Gives(ops.Table{Schema: in.Schema, Ordered: true}), MaxWorkers: 1}
	step.Flow = ops.Reordering
	b.Properties.ReadsFirst = max(wanted.end(), 1)
	b.Properties.Estimate = func(inputs []float64) float64 { return min(inputs[0], float64(count)) }
	if in.Ordered {
		step.Uses = func(wanted []vec.Columns) []vec.Columns { return wanted }
		step.Start = ops.Sequential(wanted.first)
		step.Faults = ops.Limits
		if s.Count == nil {
			step.Faults = ops.Passes
		}
	} else {
		step.Start = ops.Sequential(func(t *ops.Task) error { return wanted.least(t, in.Schema) })
	}
	return []ops.Step{step}
}

// stretch counts the rows that are still to be skipped, and then to be kept.
type stretch struct{ skip, left int64 }

// end returns how many rows there are up to the last that is kept.
func (s stretch) end() int64 { return s.skip + min(s.left, math.MaxInt64-s.skip) }

func (s *stretch) take(batch *vec.Batch) *vec.Batch {
	from := min(s.skip, int64(batch.Rows))
	rows := min(s.left, int64(batch.Rows)-from)
	s.skip = s.skip - from
	s.left = s.left - rows
	return batch.Slice(int(from), int(from+rows))
}

// first takes the stretch from ordered rows, and reads no more of them than that needs. A fault that it
// reaches, be it among the rows to skip, goes on with its output.
func (s stretch) first(t *ops.Task) error {
	return t.ReadInOrder(func(batch *vec.Batch) (err error) {
		needsRows := s.left > 0
		out := s.take(batch)
		if !needsRows {
			out.Faults = nil
		}
		if _, missing := out.FaultIn(vec.MissingRows); missing || s.left == 0 {
			out.Span.To = vec.End
			err = ops.ErrSatisfied
		}
		t.Emit(0, out)
		return err
	})
}

// least takes the stretch from a sort without keys.
func (s stretch) least(t *ops.Task, schema vec.Schema) error {
	sorter := rowsort.New(t.Space, t.Pause)
	sorter.Keep = s.end()
	if err := t.Read(func(batch *vec.Batch) error { return sorter.Add(batch, nil) }); err != nil {
		return err
	}
	next, err := sorter.Sorted(t.BatchRows)
	if err != nil {
		return err
	}
	return t.SendInOrder(schema, vec.Whole(), func() (*vec.Batch, error) {
		batch, err := next()
		if batch == nil {
			return nil, err
		}
		return s.take(batch), nil
	})
}
