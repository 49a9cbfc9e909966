package order

import (
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Limit keeps a stretch of rows: the first in the input's order or, where there is none, those with the least values.
var Limit = operator.Definition{
	Type: "limit", Version: 1, Arity: operator.OneInput, Outputs: operator.Out,
	New: func() operator.Settings { return &limitSettings{} },
}

type limitSettings struct {
	Count  *int64 `setting:"count"`
	Offset int64  `setting:"offset"`
}

func (s *limitSettings) Bind(b *operator.Binder) []operator.Step {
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
	step := operator.Step{
		Inputs: operator.In(), Outputs: operator.Gives(operator.Table{Schema: in.Schema, Ordered: true}), MaxWorkers: 1,
		Start: func(env operator.Env) operator.Factory {
			return func(host operator.Host) operator.Processor {
				w := &window{Host: host, skip: s.Offset, left: count}
				if in.Ordered {
					return operator.InOrder(env, w.take, nil)
				}
				return newLeast(env, in.Schema, w)
			}
		},
	}
	if in.Ordered {
		step.Uses = func(wanted []vec.Columns) []vec.Columns { return wanted }
	}
	return []operator.Step{step}
}

// window passes on its stretch of the batches that it is given in order.
type window struct {
	operator.Host
	skip, left int64
	closed     bool
}

func (w *window) take(batch *vec.Batch) (satisfied bool, err error) {
	from := min(w.skip, int64(batch.Rows))
	rows := min(w.left, int64(batch.Rows)-from)
	w.skip, w.left = w.skip-from, w.left-rows
	out := batch.Slice(int(from), int(from+rows))
	if w.closed = w.left == 0; w.closed {
		out.Span.To = vec.End
	}
	w.Host.Emit(0, out)
	return w.closed, nil
}

// Emit makes the window the host of a sort with one worker.
func (w *window) Emit(_ int, batch *vec.Batch) { _, _ = w.take(batch) }

// least is a sort without keys that ends once its window is full.
type least struct {
	operator.Processor
	window *window
}

func newLeast(env operator.Env, schema vec.Schema, w *window) least {
	sorter, reach := newSorting(env, schema), w.skip+min(w.left, math.MaxInt64-w.skip)
	return least{window: w, Processor: sorter.worker(w, func(batch *vec.Batch) error {
		sorter.Add(batch, nil)
		sorter.Trim(reach)
		return nil
	})}
}

func (l least) Resume() (operator.State, error) {
	if l.window.closed {
		return operator.Satisfied, nil
	}
	return l.Processor.Resume()
}
