package records

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// errClosed is what emit returns once the step wants no more rows.
var errClosed = errors.New("the step was stopped")

// Map returns the step that calls transform for each batch of its input.
func Map(b *ops.Binder, out *arrow.Schema, transform func(context.Context, arrow.Record) (arrow.Record, error)) []ops.Step {
	in := b.Inputs[0].Schema.Arrow()
	step := ops.Step{Inputs: []ops.Input{{Port: "in", Need: ops.NeedSpread}}, Flow: ops.OneToMany, Faults: ops.Passes}
	return complete(b, out, b.Inputs[0].Ordered, step, func(t *ops.Task, schema vec.Schema) error {
		m := &mapper{Task: t, in: in, out: schema, transform: transform}
		return t.Read(func(batch *vec.Batch) error {
			m.failure = nil
			if fault, found := batch.FaultIn(vec.MissingRows); found {
				m.failure = fault.Err
			}
			return m.take(batch)
		})
	})
}

// mapper is one worker of a Map.
type mapper struct {
	*ops.Task
	in        *arrow.Schema
	out       vec.Schema
	transform func(context.Context, arrow.Record) (arrow.Record, error)
	// failure is the error of a row of the current batch, after which the others are not transformed.
	failure error
}

// take transforms some rows. If that fails and a limit below may not need them all, it takes each half in turn, to find the
// row that fails.
func (m *mapper) take(batch *vec.Batch) error {
	if m.failure != nil {
		return m.Send(0, ops.Missing(m.out, m.Wanted[0], batch.Span, m.failure))
	}
	rows := vec.Empty(m.out, m.out.All())
	var failure error
	if batch.Rows > 0 {
		if err := m.Beside(func(ctx context.Context) error {
			failure = ops.Guard(func() (err error) {
				rows, err = m.call(ctx, batch)
				return err
			})
			return nil
		}); err != nil {
			return err
		}
	}
	switch {
	case failure == nil:
		return send(m.Task, rows, batch.Span)
	case batch.Rows == 1 || !m.Defers(vec.MissingRows):
		m.failure = failure
		return m.Fail(m.out, batch.Span, failure)
	}
	for i, half := range []*vec.Batch{batch.Slice(0, batch.Rows/2), batch.Slice(batch.Rows/2, batch.Rows)} {
		half.Span = batch.Span.Part(i, i == 1)
		if err := m.take(half); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapper) call(ctx context.Context, batch *vec.Batch) (*vec.Batch, error) {
	record, err := vec.ToArrow(m.in, batch)
	if err != nil {
		return nil, err
	}
	result, err := m.transform(ctx, record)
	if err != nil {
		return nil, err
	}
	return copyOf(m.out, result)
}

// Source returns the step whose rows are those that produce emits.
func Source(b *ops.Binder, out *arrow.Schema, produce func(ctx context.Context, emit func(arrow.Record) error) error) []ops.Step {
	return complete(b, out, true, ops.Step{MaxWorkers: 1}, func(t *ops.Task, schema vec.Schema) error {
		ctx, cancel := context.WithCancel(t.Context)
		defer cancel()
		var failure error
		next, stop := iter.Pull(func(yield func(arrow.Record) bool) {
			var emitting sync.Mutex
			failure = produce(ctx, func(record arrow.Record) error {
				emitting.Lock()
				defer emitting.Unlock()
				if !yield(record) {
					return errClosed
				}
				return nil
			})
		})
		defer stop()
		for part, more := 0, true; more; part++ {
			var record arrow.Record
			err := t.Beside(func(call context.Context) error {
				defer context.AfterFunc(call, cancel)()
				record, more = next()
				return failure
			})
			var rows *vec.Batch
			if err == nil {
				rows, err = copyOf(schema, record)
			}
			if err != nil {
				return t.Fail(schema, vec.Whole().Rest(part), err)
			}
			if err := send(t, rows, vec.Whole().Part(part, !more)); err != nil {
				return err
			}
		}
		return nil
	})
}

// complete fills in a step that runs users' code, which may be slow and need not give the same rows twice.
func complete(b *ops.Binder, out *arrow.Schema, ordered bool, step ops.Step, run func(*ops.Task, vec.Schema) error) []ops.Step {
	schema, err := vec.SchemaFromArrow(out)
	if err != nil {
		b.Report(0, err)
		return nil
	}
	names := schema.Finder()
	for i, f := range schema {
		if names.Index(f.Name) != i {
			b.Errorf(0, "its type gives two columns named %q", f.Name)
		}
	}
	step.Outputs = []ops.Output{{Port: "out", Table: ops.Table{Schema: schema, Ordered: ordered}, Costly: true}}
	step.Observed = true
	step.Start = ops.Sequential(func(t *ops.Task) error { return run(t, schema) })
	return []ops.Step{step}
}

// send emits any number of rows as those of a span.
func send(t *ops.Task, all *vec.Batch, span vec.Span) error {
	for part, from := 0, 0; ; part, from = part+1, from+t.BatchRows {
		last := from+t.BatchRows >= all.Rows
		batch := all.Slice(from, min(from+t.BatchRows, all.Rows))
		batch.Span = span.Part(part, last)
		batch.Slices = all.Slices
		if err := t.Send(0, batch); err != nil || last {
			return err
		}
	}
}

// copyOf returns the rows of a record, which may be nil. They are copied, since a builder or a reader may use the record's
// memory again.
func copyOf(schema vec.Schema, record arrow.Record) (*vec.Batch, error) {
	rows := vec.Empty(schema, schema.All())
	if record == nil {
		return rows, nil
	}
	if got, err := vec.SchemaFromArrow(record.Schema()); err != nil || !got.Equal(schema) {
		return nil, fmt.Errorf("it gave a record with the columns %v, but declared %v", record.Schema().Fields(), schema.Arrow().Fields())
	}
	rows.Append(vec.FromArrow(schema, record, schema.All()))
	return rows, nil
}
