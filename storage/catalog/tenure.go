package catalog

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
)

// ErrTakenOver says that a controller may no longer act for its run.
var ErrTakenOver = errors.New("the run has passed to another node")

// Tenure is one controller's right to act for a live run. It lasts until the run ends or passes to another node. It is
// safe for concurrent use.
type Tenure struct {
	catalog *Catalog
	run     string
	term    int64
	// ended says that End has taken the run out of the queue, and lost that it is known to have passed on before that.
	ended, lost atomic.Bool
}

const selectTerm = "SELECT term FROM live_runs WHERE " + atLiveRun

// Term is 0 for a run's first controller, and higher for each later one.
func (h *Tenure) Term() int64 { return h.term }

// Lost reports whether some call has found that the run has passed on. A nil tenure is never lost.
func (h *Tenure) Lost() bool { return h != nil && h.lost.Load() }

// Catalog returns the catalog for the controller's writes. Each of its transactions fails with ErrTakenOver once the run
// has passed on, so a controller that was only frozen can change nothing when it wakes.
func (h *Tenure) Catalog() *Catalog {
	fenced := *h.catalog
	fenced.tenure = h
	return &fenced
}

// Check returns ErrTakenOver if the run has passed on.
func (h *Tenure) Check(ctx context.Context) error {
	terms, err := query(ctx, h.catalog, scanValue[int64], selectTerm, []any{h.catalog.warehouse, h.run})
	if err != nil {
		return err
	}
	return h.judge(terms)
}

// fence is Check at the start of a transaction.
func (h *Tenure) fence(t *transaction) {
	terms := queryIn(t, scanValue[int64], selectTerm, t.warehouse, h.run)
	if t.err == nil {
		t.err = h.judge(terms)
	}
}

// judge takes the run's present term, or none if it has left the queue.
func (h *Tenure) judge(terms []int64) error {
	if h.ended.Load() || slices.Contains(terms, h.term) {
		return nil
	}
	h.lost.Store(true)
	return ErrTakenOver
}

// set returns the change that sets some of the run's columns. Their values are $3 and on.
func (h *Tenure) set(columns string, values ...any) Change {
	return func(t *transaction, _ Ledger) {
		t.exec("UPDATE live_runs SET "+columns+" WHERE "+atLiveRun, append([]any{t.warehouse, h.run}, values...)...)
	}
}

func (h *Tenure) apply(ctx context.Context, change Change) error {
	return h.Catalog().Ledger("").Apply(ctx, change)
}

// ReplaceRequest returns the change that leaves another encrypted request to the run's next controller.
func (h *Tenure) ReplaceRequest(request []byte) Change { return h.set("request = $3", request) }

// NoteCancelled tells the next controller that the run was asked to stop.
func (h *Tenure) NoteCancelled(ctx context.Context) error {
	return h.apply(ctx, h.set("cancelled = 1"))
}

// NoteUnrepeatable tells the next controller why it must not start the run again.
func (h *Tenure) NoteUnrepeatable(ctx context.Context, why string) error {
	return h.apply(ctx, h.set("unrepeatable = $3", why))
}

// HandOver gives up the tenure, and leaves the run in its place for any node to take. It does nothing to a run that has ended.
func (h *Tenure) HandOver(ctx context.Context) error {
	if err := h.apply(ctx, h.set("node = '', term = term + 1")); err != nil {
		return err
	}
	_ = h.judge(nil)
	return nil
}

// End takes the run out of the queue, and deletes its request. The tenure's catalog stays usable, to release the lease.
func (h *Tenure) End(ctx context.Context) error {
	return h.apply(ctx, func(t *transaction, _ Ledger) {
		if t.exec("DELETE FROM live_runs WHERE "+atLiveRun, t.warehouse, h.run) > 0 {
			h.ended.Store(true) // before the commit, so that no check misses the row and takes that for a loss
		}
	})
}
