package catalog

import (
	"cmp"
	"database/sql"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// DefaultLimit is the space that a warehouse's results may take until another limit is set.
	DefaultLimit = 10_000_000_000
	// usersCodeWeight multiplies the worth of a result of users' code, for the costs that its time does not show: the
	// code may make paid calls, and all that was made from the result is lost with it.
	usersCodeWeight = 100
)

// Usage is the space that a warehouse's results take, in bytes.
type Usage struct {
	Limit, Total int64
	// Spared is taken by the latest runs' outputs and their results of users' code, which are not evicted.
	Spared int64
	// Pinned is taken by other results that live runs and readers are using.
	Pinned int64
}

// Held is a result that takes space.
type Held struct {
	// Key and Port are "" unless it is a saved result.
	Workflow, Key, Port, Location string
	Space                         int64
	// UsersCode says that it is the saved result of users' code.
	UsersCode bool

	spared, pinned bool
	worth          float64
}

func (h Held) key() string      { return h.Key }
func (h Held) location() string { return h.Location }

// markGrown records that the warehouse may be above its limit. Each Tidy then checks the limit, until one finds it met.
var markGrown = statement("INSERT INTO grown VALUES ($1, $2) ON CONFLICT DO NOTHING")

// sparedAndPinned is two columns of a query, which tell whether the location in row r is spared and whether it is
// pinned.
const sparedAndPinned = `EXISTS (SELECT 1 FROM latest_outputs o WHERE o.warehouse_id = r.warehouse_id AND o.location = r.location),
	EXISTS (SELECT 1 FROM pins p WHERE p.warehouse_id = r.warehouse_id AND p.location = r.location)`

// sumOfSpace totals the saved results. It runs after each run that saves one, so an index covers it.
const sumOfSpace = "SELECT coalesce(sum(space), 0) FROM operator_port_cache WHERE warehouse_id = $1"

// worth is the time that a result saves for each of its bytes, reduced by how long it has gone unused. The result with
// the least worth is evicted first.
func worth(compute time.Duration, space int64, unused time.Duration, usersCode bool) float64 {
	w := compute.Seconds() / float64(max(space, 1)) / (1 + max(unused.Hours(), 0))
	if usersCode {
		w *= usersCodeWeight
	}
	return w
}

// savedByWorth returns all saved results, in the order of their eviction. Remembered calls come last.
func (t *transaction) savedByWorth() []Held {
	now := time.Now()
	saved := queryIn(t, func(rows *sql.Rows, h *Held) error {
		var compute time.Duration
		var used int64
		err := rows.Scan(&h.Workflow, &h.Key, &h.Port, &h.Location, &h.Space, &compute, &used, &h.UsersCode, &h.spared, &h.pinned)
		h.worth = worth(compute, h.Space, now.Sub(time.Unix(0, used)), h.UsersCode)
		return err
	}, "SELECT workflow, port_key, port_name, location, space, compute_nanos, used_at, users_code, "+sparedAndPinned+
		" FROM operator_port_cache r WHERE warehouse_id = $1", t.warehouse)
	slices.SortFunc(saved, func(a, b Held) int {
		return cmp.Or(vec.Bit(a.HoldsCalls())-vec.Bit(b.HoldsCalls()), cmp.Compare(a.worth, b.worth), cmp.Compare(a.Location, b.Location))
	})
	return saved
}

// enforceLimit evicts saved results until they fit the limit together with the loose ones that are kept. Unless the
// trim is thorough, it stops as soon as it knows that they fit, and the usage is then incomplete.
func (t *transaction) enforceLimit(kept []Held, how trimMode) (evicted []Held, u Usage) {
	if !how.thorough && t.number("SELECT count(*) FROM grown WHERE warehouse_id = $1", t.warehouse) == 0 {
		return nil, u
	}
	u.Limit = t.number("SELECT coalesce(max(max_bytes), $2) FROM size_limits WHERE warehouse_id = $1", t.warehouse, int64(DefaultLimit))
	u.Total = t.number(sumOfSpace, t.warehouse)
	for _, h := range kept {
		u.Total += h.Space
	}
	if how.thorough || u.Total > u.Limit {
		evicted = u.choose(slices.Concat(kept, t.savedByWorth()), how.reported)
	}
	t.evict(evicted, OverLimit)
	if u.Total > u.Limit {
		markGrown(t, t.Ledger(""))
	} else {
		t.exec("DELETE FROM grown WHERE warehouse_id = $1", t.warehouse)
	}
	return evicted, u
}

// choose returns the results to evict, and updates the usage. It goes from the most worth to the least and keeps each
// result that still fits, so one that is too large pushes out no other. A result that does not fit but cannot go yet
// takes no room from the rest: one that is pinned, or one of users' code whose eviction would not be reported.
func (u *Usage) choose(inOrder []Held, reported bool) (evicted []Held) {
	for _, h := range inOrder {
		if h.spared {
			u.Spared += h.Space
		} else if h.pinned {
			u.Pinned += h.Space
		}
	}
	room := u.Limit - u.Spared
	for _, h := range slices.Backward(inOrder) {
		switch {
		case h.spared:
		case h.Space <= room:
			room -= h.Space
		case !h.pinned && (reported || !h.UsersCode):
			evicted = append(evicted, h)
			u.Total -= h.Space
		}
	}
	slices.Reverse(evicted)
	return evicted
}
