package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// Keeper frees a warehouse's space. Any number may work at once, beside any number of runs.
//
// The catalog lists every location that may hold files. It is either a saved result, which a run may match, or a loose
// one: being written, unkeyed, replaced or evicted. Removal takes three steps. A transaction marks as doomed the loose
// results that are neither spared nor pinned, then their files are deleted, and then their rows. So a keeper that dies
// leaves nothing that the next cannot find.
type Keeper struct {
	Warehouse *warehouse.Warehouse
	Catalog   *Catalog
}

// TrimOptions are the choices of Keeper.Trim.
type TrimOptions struct {
	// Limit, unless it is nil, replaces the warehouse's.
	Limit *int64
	// DryRun changes nothing, not even the limit.
	DryRun bool
}

// Trimmed is what a trim removed, and what it left.
type Trimmed struct {
	Usage
	Evicted []Held
	// Swept holds the paths of leftovers: all else that was removed.
	Swept []string
}

// removalsAtOnce is how many results are deleted at a time, to overlap the round trips to a server.
const removalsAtOnce = 16

var errDryRun = errors.New("a dry run is rolled back")

// trimMode says how far a trim goes.
type trimMode struct {
	// thorough evicts the results of earlier data, and checks the size limit even if no result has been added since the
	// last check.
	thorough bool
	// reported says that the user is told what was evicted. Only then may results of users' code go.
	reported bool
	// filesFirst deletes files before the transaction commits, for a disk that has no room for the commit. See
	// sweepAtOnce.
	filesFirst bool
	// lease, unless it is nil, is renewed first.
	lease *Lease
}

// Tidy sweeps leftovers and applies the limit, but leaves the results of users' code to a call that reports what it
// evicts. Unless results have been added, its cost does not depend on their number.
func (k Keeper) Tidy(ctx context.Context) error {
	_, err := k.trim(ctx, TrimOptions{}, trimMode{})
	return err
}

// TidyFor is Tidy on behalf of a run, and may evict results of users' code too. It returns those, even beside an error,
// and the run must report them. It first renews the run's lease, which may have expired while the machine slept.
func (k Keeper) TidyFor(ctx context.Context, l *Lease) (lost []Held, err error) {
	trimmed, err := k.trim(ctx, TrimOptions{}, trimMode{reported: true, lease: l})
	return slices.DeleteFunc(trimmed.Evicted, func(h Held) bool { return !h.UsersCode }), err
}

// Trim is Tidy that also evicts results of users' code and those of earlier data, prunes history, and walks the
// warehouse for what the catalog does not know.
func (k Keeper) Trim(ctx context.Context, o TrimOptions) (Trimmed, error) {
	how := trimMode{thorough: true, reported: true}
	trimmed, err := k.trim(ctx, o, how)
	if disk.IsFull(err) && !o.DryRun {
		how.filesFirst = true
		trimmed, err = k.trim(ctx, o, how)
	}
	if err != nil {
		return trimmed, err
	}
	strays, err := k.sweepStrays(ctx, o.DryRun)
	trimmed.Swept = append(trimmed.Swept, strays...)
	if err != nil || o.DryRun {
		return trimmed, err
	}
	return trimmed, k.Catalog.prune(ctx)
}

func (k Keeper) trim(ctx context.Context, o TrimOptions, how trimMode) (trimmed Trimmed, err error) {
	var doomed []Held
	err = k.Catalog.update(ctx, func(t *transaction) {
		if o.Limit != nil {
			t.exec("INSERT INTO size_limits VALUES ($1, $2) ON CONFLICT (warehouse_id) DO UPDATE SET max_bytes = $2", t.warehouse, *o.Limit)
		}
		if how.lease != nil {
			renew(how.lease.id)(t, how.lease.ledger)
		}
		t.endLapsedLeases()
		var kept []Held
		kept, doomed = t.doomUnclaimed()
		for _, h := range doomed {
			trimmed.Swept = append(trimmed.Swept, k.Warehouse.Path(h.Location))
		}
		var outdated, overLimit []Held
		if how.thorough {
			outdated = t.evictOutdated()
		}
		overLimit, trimmed.Usage = t.enforceLimit(kept, how)
		trimmed.Evicted = slices.Concat(outdated, overLimit)
		if trimmed.Evicted != nil {
			_, doomed = t.doomUnclaimed()
		}
		if how.filesFirst {
			k.sweepAtOnce(t)
		}
		if o.DryRun && t.err == nil {
			t.err = errDryRun
		}
	})
	switch {
	case errors.Is(err, errDryRun):
		return trimmed, nil
	case err != nil:
		return Trimmed{}, err
	case len(doomed) == 0:
		return trimmed, nil
	}
	return trimmed, k.remove(ctx, doomed)
}

// doomUnclaimed marks for removal the loose results that are neither spared nor pinned, and returns both those that
// stay and those that are doomed. A doomed result can no longer be pinned.
func (t *transaction) doomUnclaimed() (kept, doomed []Held) {
	scan := func(rows *sql.Rows, h *Held) error {
		return rows.Scan(&h.Workflow, &h.Location, &h.Space, &h.spared, &h.pinned)
	}
	for _, h := range queryIn(t, scan, "SELECT workflow, location, space, "+sparedAndPinned+" FROM loose_results r WHERE warehouse_id = $1", t.warehouse) {
		if h.spared || h.pinned {
			kept = append(kept, h)
		} else {
			doomed = append(doomed, h)
		}
	}
	t.execFor(doomed, Held.location, "UPDATE loose_results SET doomed = 1 WHERE doomed = 0 AND "+t.inList("location"))
	return kept, doomed
}

// remove deletes the files of doomed results and then the rows of those that are gone.
func (k Keeper) remove(ctx context.Context, doomed []Held) error {
	var mutex sync.Mutex
	var gone []Held
	var group errgroup.Group
	group.SetLimit(removalsAtOnce)
	for _, h := range doomed {
		group.Go(func() (err error) {
			err = ctx.Err()
			if err == nil && warehouse.IsLocation(h.Location) {
				err = k.Warehouse.RemoveIfQuick(h.Location)
			}
			mutex.Lock()
			defer mutex.Unlock()
			if err == nil {
				gone = append(gone, h)
			}
			return err
		})
	}
	failure := group.Wait()
	return cmp.Or(failure, k.Catalog.update(ctx, func(t *transaction) {
		t.execFor(gone, Held.location, "DELETE FROM loose_results WHERE "+t.inList("location"))
	}))
}
