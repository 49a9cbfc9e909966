package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds what is done when the warehouse's disk is full.

const (
	// copyGrace is how long a write waits for room before it takes that of a result of users' code.
	copyGrace = 500 * time.Millisecond
	// Each round of making room frees 1/freedOneIn of what may be evicted, so that a large write takes few rounds and a
	// small one costs few results. It frees at least leastFreed, which leaves room for the catalog's own log.
	freedOneIn = 8
	leastFreed = 256 << 10
)

// Relief returns what makes room for a write to the warehouse's disk. It removes leftovers, and then the results that
// are neither spared nor pinned, the least worth first. Those of users' code stay if lost is nil. Otherwise they go one
// at a time once nothing else is left, and lost is told of each.
func (k Keeper) Relief(lost func(Held)) disk.Relief {
	return func(file string, write func() error) error {
		root := k.Warehouse.String()
		if warehouse.IsS3(root) || !filepath.IsAbs(file) || !disk.Same(file, root) {
			return write()
		}
		err := k.writeMakingRoom(write, nil)
		if lost != nil {
			// A copy that some run can do without may be what has filled the disk. It is given up at its next write.
			for began := time.Now(); disk.IsFull(err) && time.Since(began) < copyGrace; err = write() {
				time.Sleep(copyGrace / 20)
			}
			if disk.IsFull(err) {
				err = k.writeMakingRoom(write, lost)
			}
		}
		if disk.IsFull(err) {
			return withCure(err)
		}
		return err
	}
}

// writeMakingRoom repeats a write until the disk is no longer full, or nothing more can be evicted. Writers take turns, and
// each tries first, since the one before may have freed enough for both.
func (k Keeper) writeMakingRoom(write func() error, lost func(Held)) error {
	k.Catalog.freeing.Lock()
	defer k.Catalog.freeing.Unlock()
	for {
		err := write()
		if !disk.IsFull(err) || !k.makeRoom(lost) {
			return err
		}
	}
}

// withCure adds what the user can do to the error of a full disk. The text goes inside a PathError, because callers
// unwrap that to drop its path.
func withCure(err error) error {
	const format = "%w; unneeded results have gone already, so free other space on that disk, or use `reprise cache evict`"
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: failure.Op, Path: failure.Path, Err: fmt.Errorf(format, failure.Err)}
	}
	return fmt.Errorf(format, err)
}

// makeRoom evicts results, and reports whether it removed any file. It repeats while the disk is still too full for the
// catalog to record the eviction.
func (k Keeper) makeRoom(lost func(Held)) (freed bool) {
	for {
		var removed bool
		err := k.Catalog.update(context.Background(), func(t *transaction) { removed = k.removeSome(t, lost) })
		freed = freed || removed
		if !removed || !disk.IsFull(err) {
			return freed
		}
	}
}

// sweepAtOnce dooms the unclaimed loose results and removes their files at once, since the transaction may need that
// room to commit. The open transaction keeps anyone from pinning them meanwhile. If it had evicted them and then fails,
// their rows are left without files, and the next try or the next run drops those.
func (k Keeper) sweepAtOnce(t *transaction) (doomed []Held, removed bool) {
	_, doomed = t.doomUnclaimed()
	for _, h := range doomed {
		removed = k.removeFiles(h) || removed
	}
	return doomed, removed
}

// Free makes changes that evict results, even on a disk that has no room for that until their files are gone.
func (k Keeper) Free(ctx context.Context, l Ledger, changes ...Change) error {
	err := l.Apply(ctx, changes...)
	if !disk.IsFull(err) {
		return err
	}
	return l.Apply(ctx, together(changes...), func(t *transaction, _ Ledger) { k.sweepAtOnce(t) })
}

// removeSome is one round of makeRoom, and reports whether it removed any file. Like sweepAtOnce it does so before its
// transaction commits. If lost is nil it uses only the tables and columns of the catalog's version 1, so that it can
// make room for a migration.
func (k Keeper) removeSome(t *transaction, lost func(Held)) bool {
	t.endLapsedLeases()
	gone, removed := k.sweepAtOnce(t)
	var builtIn, usersCode []Held
	var total int64
	for _, h := range t.savedByWorth() {
		switch {
		case h.spared || h.pinned:
		case h.UsersCode:
			usersCode = append(usersCode, h)
		default:
			builtIn = append(builtIn, h)
			total += h.Space
		}
	}
	var evicted []Held
	if !removed {
		evicted, removed = k.removeUpTo(builtIn, max(total/freedOneIn, leastFreed))
	}
	if !removed && lost != nil {
		usersCode, removed = k.removeUpTo(usersCode, 1)
		evicted = append(evicted, usersCode...)
		for _, h := range usersCode {
			lost(h)
		}
	}
	t.evict(evicted, DiskFull)
	gone = slices.DeleteFunc(append(gone, evicted...), func(h Held) bool { return k.Warehouse.HasFiles(h.Location) })
	t.execFor(gone, Held.location, "DELETE FROM loose_results WHERE "+t.inList("location"))
	return removed
}

// FinishEvicting records that a Relief has removed the files of some results, if the disk was too full for it to do so then. Other
// writers may take the room that it frees before its transaction commits.
func FinishEvicting(results []Held) Change {
	return func(t *transaction, _ Ledger) {
		for _, h := range results {
			if t.number("SELECT count(*) FROM operator_port_cache WHERE "+atLocation, t.Ledger(h.Workflow).args(h.Location)...) > 0 {
				t.evict([]Held{h}, DiskFull)
			}
		}
	}
}

// removeUpTo removes the files of results, in order, until goal bytes are freed. It returns the results that it went
// through, and whether any file was removed.
func (k Keeper) removeUpTo(results []Held, goal int64) (reached []Held, removed bool) {
	var freed int64
	for i, h := range results {
		if path.Dir(h.Location) == warehouse.Home(h.Workflow, h.Key) && k.removeFiles(h) {
			freed += max(h.Space, 1)
		}
		if freed >= goal {
			return results[:i+1], true
		}
	}
	return results, freed > 0
}

// removeFiles deletes a result's files, and reports whether it had some and now has none.
func (k Keeper) removeFiles(h Held) bool {
	return k.Warehouse.HasFiles(h.Location) && k.Warehouse.Remove(h.Location) == nil && !k.Warehouse.HasFiles(h.Location)
}

// With returns the same catalog, except that a ledger's transaction which finds the disk full has the relief make room,
// and is repeated. Closing either catalog closes both.
func (c *Catalog) With(relief disk.Relief) *Catalog {
	with := *c
	with.relief = relief
	return &with
}

// With returns the same ledger in the catalog that Catalog.With returns.
func (l Ledger) With(relief disk.Relief) Ledger {
	l.catalog = l.catalog.With(relief)
	return l
}
