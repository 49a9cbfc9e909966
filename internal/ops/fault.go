package ops

import (
	"errors"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds what a step needs so that whether a run fails does not depend on how far the step got before a limit
// below stopped it. The step emits a vec.Fault in place of returning an error. Its worker fails the run at once if
// something below is certain to reach the fault, and otherwise sends it on.

// FaultHandling says what a step does with a vec.Fault in its input.
type FaultHandling uint8

// The ways to handle a fault.
const (
	// Raises fails the run. The step never gets such a batch, and is not stopped before its inputs have ended.
	Raises FaultHandling = iota
	// Passes gives the fault to the rows that are made from the batch, in the columns that depend on the failed one. If
	// the step uses that column whatever is wanted, as a filter uses those of its condition, it gets a batch without rows
	// and a fault of vec.MissingRows.
	Passes
	// Limits is like Passes, for a step that reads only its input's first rows and never sees a later fault.
	Limits
)

// CanFail reports whether there may be a row on which the step fails, if it gives the wanted columns of its first output.
func (s *Step) CanFail(wanted vec.Columns) bool { return s.FallibleRows || s.Fallible.Meets(wanted) }

// Defers reports whether a fault in a column of the first output, or one of vec.MissingRows, would be sent on. If not, it
// would fail the run at once, so the step may as well return the error, without looking for the row.
func (e Env) Defers(column int) bool { return e.Deferred != nil && e.Deferred(column) }

// Missing returns a batch without rows that says why those of a span are missing.
func Missing(schema vec.Schema, wanted vec.Columns, span vec.Span, cause error) *vec.Batch {
	b := vec.Empty(schema, wanted)
	b.Span = span
	return b.FailRows(cause)
}

// Fail says that the rows of a span of the only output are missing because of an error. It returns that error, unless it
// is deferred.
func (t *Task) Fail(schema vec.Schema, span vec.Span, cause error) error {
	if errors.Is(cause, errClosed) || !t.Defers(vec.MissingRows) {
		return cause
	}
	return t.Send(0, Missing(schema, t.Wanted[0], span, cause))
}

// UpToFailure finds the first row of a batch on which compute fails, and returns how many rows come before it, and its
// error. The last call of compute is for just those rows. If no row fails, that is the only call.
//
// An expr.ErrTooHeavy is no row's error, so it ends the search and is returned as it is.
func UpToFailure(b *vec.Batch, compute func(rows *vec.Batch) error) (good int, cause error) {
	good = b.Rows
	// There is a second round only for an expression that is random.
	for err := compute(b); err != nil; err = compute(b.Slice(0, good)) {
		from := 0
		for good-from > 1 && !errors.Is(err, expr.ErrTooHeavy) {
			middle := (from + good) / 2
			if inFirstHalf := compute(b.Slice(from, middle)); inFirstHalf != nil {
				good = middle
				err = inFirstHalf
			} else {
				from = middle
			}
		}
		if good == 0 || errors.Is(err, expr.ErrTooHeavy) {
			return 0, err
		}
		good = from
		cause = err
	}
	return good, cause
}
