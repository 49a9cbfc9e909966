package catalog

import (
	"context"
	"strings"
	"time"
)

// This file holds the entries of remembered calls. Such an entry is listed, pinned and evicted as a saved result is, but it grows.

// CallsSuffix follows an operator's name in the Port of its remembered calls.
const CallsSuffix = ".calls"

// HoldsCalls reports whether the entry is of remembered calls.
func (e Entry) HoldsCalls() bool { return strings.HasSuffix(e.Port, CallsSuffix) }

// HoldsCalls reports whether it is an entry of remembered calls.
func (h Held) HoldsCalls() bool { return strings.HasSuffix(h.Port, CallsSuffix) }

// EnterCalls saves an entry without calls, unless its key has one. It pins and returns the location that the key then has.
func (l *Lease) EnterCalls(ctx context.Context, e Entry) (location string, err error) {
	err = l.ledger.Apply(ctx, renew(l.id), func(t *transaction, ledger Ledger) {
		location = e.Location
		if saved := t.saved(ledger, []string{e.Key}); len(saved) > 0 {
			location = saved[0].Location
		} else {
			Save(e)(t, ledger)
		}
		l.pin(location)(t, ledger)
	})
	return location, err
}

// CallsTotals measures some remembered calls.
type CallsTotals struct {
	Rows, Bytes int64
	Compute     time.Duration
}

// Plus returns the sum of two totals.
func (t CallsTotals) Plus(other CallsTotals) CallsTotals {
	return CallsTotals{t.Rows + other.Rows, t.Bytes + other.Bytes, t.Compute + other.Compute}
}

// NoteCalls records how many calls a location holds now.
func NoteCalls(location string, t CallsTotals) Change {
	return together(
		statement("UPDATE operator_port_cache SET row_count = $4, byte_count = $5, space = $5, compute_nanos = $6 WHERE "+atLocation,
			location, t.Rows, t.Bytes, int64(t.Compute)),
		markGrown,
	)
}
