package operator

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Map returns the steps of an operator that turns each Arrow record of its one input into a record of a schema, or
// into nil for no rows. All workers call transform at once, and the order of rows is kept. Where records begin and end
// differs from run to run, so each row's outcome must depend on that row alone.
//
// The context ends when the run does. Records belong to the collector, so nobody need release them.
func Map(b *Binder, out *arrow.Schema, transform func(context.Context, arrow.Record) (arrow.Record, error)) []Step {
	in := b.Inputs[0].Schema.Arrow()
	return recordSteps(b, out, b.Inputs[0].Ordered, Step{Inputs: []Input{{Port: "in", Need: NeedSpread}}, Flow: OneToMany}, func(t *Task, schema vec.Schema) error {
		return t.Read(func(batch *vec.Batch) error {
			var result arrow.Record
			record, err := vec.ToArrow(in, batch)
			if err == nil && batch.Rows > 0 {
				err = t.Beside(func(ctx context.Context) (err error) {
					result, err = transform(ctx, record)
					return err
				})
			}
			if err != nil {
				return err
			}
			return t.sendRecord(schema, result, batch.Span)
		})
	})
}

// Source returns the steps of an operator without input, whose rows are those of some Arrow records of a schema, in
// order. One worker calls produce, which stops once emit has returned an error. Any goroutine may call emit until
// produce returns. The context ends when the run does.
func Source(b *Binder, out *arrow.Schema, produce func(ctx context.Context, emit func(arrow.Record) error) error) []Step {
	return recordSteps(b, out, true, Step{MaxWorkers: 1}, func(t *Task, schema vec.Schema) error {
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
			if err == nil {
				err = t.sendRecord(schema, record, vec.Whole().Part(part, !more))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// recordSteps completes a step that runs users' code, which may be slow and need not give the same rows twice.
func recordSteps(b *Binder, out *arrow.Schema, ordered bool, step Step, run func(*Task, vec.Schema) error) []Step {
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
	step.Outputs, step.Observed = []Output{{Port: "out", Table: Table{Schema: schema, Ordered: ordered}, Dear: true}}, true
	step.Start = Sequential(func(t *Task) error { return run(t, schema) })
	return []Step{step}
}

// sendRecord emits a record, which may be nil, as the rows of a span.
func (t *Task) sendRecord(schema vec.Schema, record arrow.Record, span vec.Span) error {
	all := vec.Empty(schema, schema.All())
	if record != nil {
		if got, err := vec.SchemaFromArrow(record.Schema()); err != nil || !slices.Equal(got, schema) {
			return fmt.Errorf("it gave a record with the columns %v, but declared %v", record.Schema().Fields(), schema.Arrow().Fields())
		}
		// A copy, since a builder or a reader may use the record's memory again.
		all.Append(vec.FromArrow(schema, record, schema.All()))
	}
	for part, from := 0, 0; ; part, from = part+1, from+t.BatchRows {
		last := from+t.BatchRows >= all.Rows
		batch := all.Slice(from, min(from+t.BatchRows, all.Rows))
		batch.Span = span.Part(part, last)
		if err := t.Send(0, batch); err != nil || last {
			return err
		}
	}
}
