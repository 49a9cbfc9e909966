package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/storage/warehouse"
)

const (
	leaseTerm  = time.Minute
	renewEvery = 10 * time.Second
)

// ErrLapsed says that a lease went unrenewed until its process was taken for dead, so what it had pinned may be gone.
var ErrLapsed = errors.New("the run was silent for so long that its files were given up")

// Lease keeps the locations that it pins from being removed. It enters the catalog with its first pin, is renewed in
// the background, and must be released.
type Lease struct {
	ledger Ledger
	id     string
	// stop ends the renewals.
	stop func()
}

// Lease begins a lease with an id, which for a run is the run's own.
func (l Ledger) Lease(id string) *Lease {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	renewals := l.With(nil) // no relief: a renewal may come after its run has ended, too late to report an eviction
	go func() {
		defer close(stopped)
		for {
			select {
			case <-time.After(renewEvery):
				_ = renewals.Apply(ctx, renew(id)) // several may fail before the term ends
			case <-ctx.Done():
				return
			}
		}
	}()
	return &Lease{l, id, func() { cancel(); <-stopped }}
}

// renew extends a lease, and enters it if the catalog does not have it. One that had lapsed does not get its pins back.
func renew(id string) Change {
	return func(t *transaction, l Ledger) {
		t.exec("INSERT INTO leases VALUES ($1, $2, $3, $4, $5, "+t.dialect.now()+" + $6) ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at",
			l.args(id, processSpace(), int64(os.Getpid()), int64(leaseTerm/time.Second))...)
	}
}

func (l *Lease) pin(location string) Change {
	return statement("INSERT INTO pins VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", location, l.id)
}

// Lookup is Ledger.Lookup that pins what it finds.
func (l *Lease) Lookup(ctx context.Context, keys []string) (entries []Entry, err error) {
	err = l.ledger.Apply(ctx, renew(l.id), func(t *transaction, ledger Ledger) {
		entries = aliasesLast(queryIn(t, scanEntry, selectServing(ledger.listedKeys()), ledger.args(keys)...))
		for _, e := range entries {
			l.pin(e.Location)(t, ledger)
		}
	})
	return entries, err
}

// Pin pins a result that is about to be opened. The error wraps warehouse.ErrDamaged if its removal has begun.
func (l *Lease) Pin(ctx context.Context, location string) error {
	var doomed []string
	err := l.ledger.Apply(ctx, renew(l.id), l.pin(location), func(t *transaction, ledger Ledger) {
		doomed = queryIn(t, scanValue[string], "SELECT location FROM loose_results WHERE "+atLocation+" AND doomed = 1", ledger.args(location)...)
	})
	if len(doomed) > 0 {
		return fmt.Errorf("%w: it is being removed", warehouse.ErrDamaged)
	}
	return err
}

// Claim pins new locations, and lists them as loose so that they are swept if they are never saved. Each location must
// be claimed once, before its first file is written.
func (l *Lease) Claim(locations []string) Change {
	changes := []Change{renew(l.id)}
	for _, location := range locations {
		changes = append(changes, l.pin(location), statement(insertLoose+"VALUES ($1, $2, $3, 0, 0)", location))
	}
	return together(changes...)
}

// Forget removes the files of some locations that a lease has claimed and will never save, and then their claims.
func (k Keeper) Forget(l *Lease, locations []string) error {
	var changes []Change
	for _, location := range locations {
		if err := k.Warehouse.Remove(location); err != nil {
			return err
		}
		changes = append(changes, statement("DELETE FROM pins WHERE "+atLocation, location), statement("DELETE FROM loose_results WHERE "+atLocation, location))
	}
	return l.ledger.Apply(context.Background(), changes...)
}

// Filled records the space that a claimed location takes. It fails its transaction with ErrLapsed unless the location
// has been pinned ever since.
func (l *Lease) Filled(location string, space int64) Change {
	return func(t *transaction, ledger Ledger) {
		const pinned = "EXISTS (SELECT 1 FROM pins WHERE " + atLocation + " AND lease_id = $5)"
		changed := t.exec("UPDATE loose_results SET space = $4 WHERE "+atLocation+" AND "+pinned, ledger.args(location, space, l.id)...)
		if changed == 0 && t.err == nil {
			t.err = ErrLapsed
		}
		markGrown(t, ledger)
	}
}

// Release ends the lease. If that fails, it lapses.
func (l *Lease) Release(ctx context.Context) error {
	l.stop()
	return l.ledger.catalog.update(ctx, func(t *transaction) { t.endLease(l.id) })
}

func (t *transaction) endLease(id string) {
	t.exec("DELETE FROM pins WHERE warehouse_id = $1 AND lease_id = $2", t.warehouse, id)
	t.exec("DELETE FROM leases WHERE warehouse_id = $1 AND id = $2", t.warehouse, id)
}

// leaseHolder is a lease as other processes see it. It is alive unless it has expired or its process is known to have
// ended.
type leaseHolder struct {
	id    string
	alive bool
}

func scanHolder(rows *sql.Rows, h *leaseHolder) error {
	var space string
	var process int
	err := rows.Scan(&h.id, &h.alive, &space, &process)
	h.alive = h.alive && !processIsGone(space, process)
	return err
}

func (c *Catalog) selectHolders() string {
	return "SELECT id, expires_at > " + c.dialect.now() + ", process_space, process_id FROM leases WHERE warehouse_id = $1"
}

// Leased reports whether a live process holds a lease.
func (c *Catalog) Leased(ctx context.Context, id string) (bool, error) {
	holders, err := query(ctx, c, scanHolder, c.selectHolders()+" AND id = $2", []any{c.warehouse, id})
	return slices.Contains(holders, leaseHolder{id, true}), err
}

func (t *transaction) endLapsedLeases() {
	for _, h := range queryIn(t, scanHolder, t.selectHolders(), t.warehouse) {
		if !h.alive {
			t.endLease(h.id)
		}
	}
}
