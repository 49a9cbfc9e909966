package operator

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/records"
)

// Step is the work of an operator, as the functions below make it.
//
// Their functions get a context that ends when the run does, and must then return soon. Records belong to the collector,
// so nobody need release them. One that a function gives is copied at once, so its memory may be used again.
type Step struct{ step ops.Step }

func wrap(steps []ops.Step) (wrapped []Step) {
	for _, s := range steps {
		wrapped = append(wrapped, Step{s})
	}
	return wrapped
}

// Map returns the steps of an operator that turns each record of its one input into a record of a schema, or into nil for
// no rows. All workers call transform at once, and the order of rows is kept. Where records begin and end differs from
// run to run, so each row's outcome must depend on that row alone.
func Map(b *Binder, out *arrow.Schema, transform func(context.Context, arrow.Record) (arrow.Record, error)) []Step {
	return wrap(records.Map(b.inner, out, transform))
}

// RememberedMap is Map for a function that is slow or paid for. It is given one row at a time, and each outcome is remembered, so that
// no later run calls it for that row again. Equal rows each have their own call.
func RememberedMap(b *Binder, out *arrow.Schema, transform func(context.Context, arrow.Record) (arrow.Record, error)) []Step {
	return wrap(records.RememberedMap(b.inner, out, transform))
}

// Source returns the steps of an operator without input, whose rows are those of some records of a schema, in order. One
// worker calls produce, which stops once emit has returned an error. Any goroutine may call emit until produce returns.
func Source(b *Binder, out *arrow.Schema, produce func(ctx context.Context, emit func(arrow.Record) error) error) []Step {
	return wrap(records.Source(b.inner, out, produce))
}

// Accumulator computes the result of one group of an Aggregate. Its calls never overlap.
type Accumulator interface {
	// Add takes the group's next rows, with all of the input's columns. They come sorted by their values, column by
	// column, so that the order does not depend on timing. Where one call's rows end does.
	Add(ctx context.Context, rows arrow.Record) error
	// Result is called last. It returns any number of rows, or nil for none.
	Result(ctx context.Context) (arrow.Record, error)
}

// Aggregate returns the steps of an operator that divides its one input into groups, by the columns with some indexes, and
// gives each to a new accumulator. Nulls are equal. Without such columns the whole input is one group, even if it is empty.
//
// The output has no order. Its columns are the group's, and then those of the results, whose schema is out. All workers
// call newGroup at once. Each works on one group at a time, and keeps its other rows on disk if memory is short.
func Aggregate(b *Binder, groupBy []int, out *arrow.Schema, newGroup func() Accumulator) []Step {
	return wrap(records.Aggregate(b.inner, groupBy, out, func() records.Accumulator { return newGroup() }))
}
