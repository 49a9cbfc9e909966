package calldesk

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

const (
	// noteEvery is the least time between two updates of a book's size in the catalog.
	noteEvery = time.Second
	// patience is how long the warehouse and the catalog may take over an entry.
	patience = time.Minute
)

// book is the remembered calls of one step, for one attempt at its region.
type book struct {
	*Desk
	step *plan.Step
	key  string
	// forced says that no earlier run's outcome counts, and retried that no failure of one does.
	forced, retried bool
	// keeps says that the book reads and adds to the warehouse.
	keeps bool
	// continues is the earlier execution whose slices the run replays, or nil.
	continues *pb.Execution

	// These are set by open.
	opening   sync.Once
	failure   error
	claims    *claims
	inherited *pb.Observed
	// recalled counts the outcomes that still hold.
	recalled int64
	// heldMark is the mark of the journals that have those.
	heldMark uint64
	// unfit says that the code's calls are known to overwrite each other's files, so that none can be left out.
	unfit bool
	// usedNetwork says that the calls in some journal did.
	usedNetwork atomic.Bool
	// closed says that the run, or its attempt, is over.
	closed atomic.Bool

	mutex sync.Mutex
	// location is "" until the catalog has an entry.
	location string
	// journals has one for each writer, which is nil once it has failed.
	journals map[string]*warehouse.Journal
	totals   catalog.CallsTotals
	// noted is when the catalog last got the totals, and noteIsDue says that a timer will give it newer ones.
	noted     time.Time
	noteIsDue bool
	// stored counts the rows whose outcomes the journals have taken, and ownMark is their mark.
	stored  int64
	ownMark uint64
	// obsolete holds the journals that go once the step has finished.
	obsolete []*journal
}

func (d *Desk) newBook(step *plan.Step, key string) *book {
	space := spill.NewSpace(d.Budget, d.Warehouse.TempDir(), 1)
	return &book{
		Desk: d, step: step, key: key, claims: newClaims(step.Calls.Shares, space), inherited: &pb.Observed{}, journals: map[string]*warehouse.Journal{},
		forced: slices.Contains(d.request.Force, step.Operator), retried: slices.Contains(d.request.Retry, step.Operator),
		keeps: !d.request.NoCache && !d.request.VerifyCalls,
	}
}

// open reads the calls that are remembered. Only its first call does anything.
func (b *book) open(ctx context.Context) error {
	b.opening.Do(func() {
		if !b.keeps {
			return
		}
		entries, err := b.planner.Find(ctx, []string{b.key})
		if b.failure = err; len(entries) == 0 {
			return
		}
		b.claims.mutex.Lock()
		defer b.claims.mutex.Unlock()
		if b.location = entries[0].Location; b.claims.table != nil {
			b.failure = b.recall(ctx)
		}
		if b.failure == nil && b.request.Run != "" {
			b.failure = b.planner.Ledger().Apply(ctx, catalog.Touch(b.key, b.step.Operator+catalog.CallsSuffix, time.Now()), catalog.NoteCalls(b.location, b.totals))
		}
	})
	if b.failure != nil {
		return fmt.Errorf("reading its remembered calls: %w", b.failure)
	}
	return nil
}

// record stores a writer's next entry. If that fails, the run goes on with a warning, and the writer's later ones are dropped.
func (b *book) record(request *pb.CallsRecord) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.keeps {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience) // calls that were made are kept, however the run ends
	defer cancel()
	var err error
	if request.Entry != nil {
		err = b.write(ctx, request)
	}
	if err == nil && request.Finished {
		err = b.removeObsolete()
	}
	if err == nil && b.location != "" {
		err = b.note(ctx, request.Last)
	}
	if err != nil {
		b.Warn(fmt.Sprintf("the calls of %s are not all remembered: %v", b.step.Operator, err))
	}
}

// note gives the catalog the book's totals: now if they are a writer's last, and else once noteEvery has passed. No further entry
// need come for that, since the calls under way may take any time. The caller holds the lock.
func (b *book) note(ctx context.Context, last bool) error {
	wait := noteEvery - time.Since(b.noted)
	if last || wait <= 0 {
		b.noted = time.Now()
		b.noteIsDue = false
		return b.planner.Ledger().Apply(ctx, catalog.NoteCalls(b.location, b.totals))
	}
	if !b.noteIsDue {
		b.noteIsDue = true
		time.AfterFunc(wait, b.noteIfDue)
	}
	return nil
}

func (b *book) noteIfDue() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !b.noteIsDue || b.closed.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = b.note(ctx, true) // the outcomes are stored, and a writer's last entry reports a catalog that keeps failing
}

// close frees the book's memory. It still stores the entries that come late.
func (b *book) close() {
	b.closed.Store(true)
	b.claims.close()
}

func (b *book) write(ctx context.Context, request *pb.CallsRecord) (err error) {
	if b.location == "" {
		compiled := b.plan()
		b.location, err = b.planner.Lease().EnterCalls(ctx, catalog.Entry{
			Key: b.key, Port: b.step.Operator + catalog.CallsSuffix, Location: warehouse.Home(compiled.Name, b.key) + "/" + warehouse.NewID(time.Now()),
			Run: b.request.Run, Written: time.Now(), UsersCode: true, About: "remembered calls of " + b.step.Type,
		})
		if err != nil {
			b.location, b.journals[request.Writer] = "", nil
			return err
		}
	}
	journal, known := b.journals[request.Writer]
	if !known {
		journal = b.Warehouse.With(b.Relief).NewJournal(b.location)
		b.journals[request.Writer] = journal
	}
	if journal == nil {
		return nil
	}
	added, err := journal.Add(request.Entry, request.Last)
	if err != nil {
		b.journals[request.Writer] = nil
		return err
	}
	b.stored += request.Entry.Rows
	b.ownMark += markOf(journal.FirstFile(), 1)
	b.totals = b.totals.Plus(catalog.CallsTotals{Rows: request.Entry.Rows, Bytes: added, Compute: time.Duration(request.Entry.Nanos)})
	return nil
}

func (b *book) removeObsolete() error {
	for ; len(b.obsolete) > 0; b.obsolete = b.obsolete[1:] {
		j := b.obsolete[0]
		if err := b.Warehouse.RemoveCalls(b.location, j.files); err != nil {
			return err
		}
		b.totals = b.totals.Plus(catalog.CallsTotals{Rows: -j.totals.Rows, Bytes: -j.totals.Bytes, Compute: -j.totals.Compute})
	}
	return nil
}
