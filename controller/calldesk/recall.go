package calldesk

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds how the journals of earlier calls are read and judged.

const (
	// readAhead is how many journals' first files are fetched at a time, to overlap the round trips to a server.
	readAhead = 16
	// keptChanged is how many runs' journals stay although they do not hold, for a change that is undone or another environment.
	keptChanged = 16
)

// journal is what has been read of one.
type journal struct {
	files     []string
	run, node string
	totals    catalog.CallsTotals
	// damage is why its files from the one with the index sound on cannot be read, or nil.
	damage error
	sound  int
	unfit  bool
	// usedNetwork says that some of its calls did.
	usedNetwork bool
	// stored has where each entry's outcomes are in the table.
	stored []extent
	// history has what the code read and wrote, each with the entry that first had it.
	history observe.History
}

type extent struct {
	offset int64
	size   int
}

// readJournals passes each journal at a location to take, the oldest first. Their outcomes are stored in a table, unless that is nil.
func readJournals(ctx context.Context, store *warehouse.Warehouse, location string, into *table, take func(*journal) error) error {
	type file struct {
		entries []*pb.CallsEntry
		size    int64
		err     error
	}
	store = store.RetryUntil(ctx)
	read := func(names []string, i int) (f file) {
		f.entries, f.size, f.err = store.ReadCalls(location, names, i)
		return f
	}
	all, err := store.Journals(location)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(all, readAhead) {
		firsts := make([]file, len(some))
		var group errgroup.Group
		for i, names := range some {
			group.Go(func() error {
				firsts[i] = read(names, 0)
				return nil
			})
		}
		_ = group.Wait() // each file has its own error
		for i, names := range some {
			j := &journal{files: names}
			for f := firsts[i]; ; f = read(names, j.sound) {
				if errors.Is(f.err, warehouse.ErrDamaged) {
					j.damage = f.err
					break
				}
				if err := errors.Join(f.err, ctx.Err(), j.add(f.entries, f.size, into)); err != nil {
					return err
				}
				if j.sound++; j.sound == len(names) {
					break
				}
			}
			if err := take(j); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *journal) add(entries []*pb.CallsEntry, size int64, into *table) error {
	j.totals.Bytes += size
	for _, e := range entries {
		j.run, j.node = e.Run, e.Node
		j.unfit = j.unfit || e.Unfit
		j.usedNetwork = j.usedNetwork || observe.UsedNetwork(e.Seen.GetObservations())
		j.totals = j.totals.Plus(catalog.CallsTotals{Rows: e.Rows, Compute: time.Duration(e.Nanos)})
		if into == nil {
			continue
		}
		offset, err := into.store(e.Outcomes)
		if err != nil {
			return err
		}
		j.history.Add(e.Seen, e.Withdrawn)
		j.stored = append(j.stored, extent{offset, len(e.Outcomes)})
	}
	return nil
}

// recall fills a book's table with the outcomes that still hold, and finds what they depend on.
func (b *book) recall(ctx context.Context) error {
	view := observe.NewView(ctx, b.step.Dir, b.Catalog).For(b.step.Code)
	var held []*pb.Observed
	var changed []*journal
	err := readJournals(ctx, b.Warehouse, b.location, b.claims.table, func(j *journal) error {
		b.totals = b.totals.Plus(j.totals)
		if j.damage != nil {
			b.Warn("some remembered calls of " + b.step.Operator + " are " + j.damage.Error() + "; they are made again")
			b.obsolete = append(b.obsolete, &journal{files: j.files[j.sound:]})
		}
		if j.usedNetwork {
			b.usedNetwork.Store(true)
		}
		own := j.run == b.request.Run
		entries, observed := j.history.Holding(view)
		switch {
		case j.sound == 0:
		case !own && (b.forced || entries > 0 && b.step.Refresh.Expired(observed.Observations, time.Now()) != ""):
			b.obsolete = append(b.obsolete, j)
		case entries == 0 || b.changedOn(ctx, j.node, view.CheckRequest(observed.Observations, nil)):
			changed = append(changed, j)
		default:
			b.unfit = b.unfit || j.unfit
			b.heldMark += markOf(j.files[0], entries)
			held = append(held, &pb.Observed{Observations: view.Translate(observed.Observations), Files: observed.Files})
			for _, e := range j.stored[:entries] {
				if err := b.claims.table.index(e.offset, e.size, b.step.Calls.SetsAside && (own || !b.retried)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	b.recalled = int64(len(b.claims.table.places))
	b.obsolete = append(b.obsolete, beyondRuns(changed, keptChanged)...)
	b.inherited.Observations, _ = observe.Merge(held)
	b.inherited.Files, _ = observe.MergeFiles(held)
	return err
}

// beyondRuns returns those of some journals that come before the last so many runs'.
func beyondRuns(journals []*journal, kept int) []*journal {
	runs := map[string]bool{}
	for i, j := range slices.Backward(journals) {
		if runs[j.run] = true; len(runs) > kept {
			return journals[:i+1]
		}
	}
	return nil
}

// changedOn reports whether something that calls read has changed on the other node that made them, if that is still there.
func (b *book) changedOn(ctx context.Context, node string, request *pb.CheckRequest) bool {
	return slices.ContainsFunc(b.Cluster.Members(), func(m *pb.Member) bool {
		if m.Name != node || m.Id == b.Cluster.Self().Id {
			return false
		}
		checked, _ := b.Cluster.Check(ctx, m, request)
		return checked.GetChange() != ""
	})
}

// Verify checks every byte of the remembered calls at a location. It removes those that cannot be read, and returns why, or nil.
func Verify(ctx context.Context, store *warehouse.Warehouse, ledger catalog.Ledger, location string) (damage, err error) {
	var totals catalog.CallsTotals
	err = readJournals(ctx, store, location, nil, func(j *journal) error {
		totals = totals.Plus(j.totals)
		if j.damage != nil {
			damage = j.damage
		}
		return store.RemoveCalls(location, j.files[j.sound:])
	})
	if err != nil {
		return nil, err
	}
	return damage, ledger.Apply(ctx, catalog.NoteCalls(location, totals))
}
