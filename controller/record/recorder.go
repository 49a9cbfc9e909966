package record

import (
	"context"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/workflow"
)

// tidyEvery is the least time between two tidyings during a run.
const tidyEvery = 10 * time.Second

// Recorder writes for one run. Its methods may be called only once the run has been planned, and one at a time. The work
// that the Begin methods start goes on in the background.
type Recorder struct {
	planner  *lookup.Planner
	run      string
	warnings *Warnings
	// relief makes room on a full disk. See Warnings.Relief.
	relief func(essential bool) disk.Relief

	// background counts the removals, tidyings and notings of bases under way.
	background sync.WaitGroup
	bases      pendingBases
	tidied     time.Time
	// forcedCommit is closed when the latest commit of a forced step has been made. It is nil before the first.
	forcedCommit chan struct{}
	// series gives the series of the ports of the plan that was last committed from.
	series struct {
		plan *plan.Plan
		of   func(plan.Output) string
	}
}

// New returns the recorder of the run that a planner plans.
func New(planner *lookup.Planner, warnings *Warnings, relief func(essential bool) disk.Relief) *Recorder {
	request := planner.Request()
	return &Recorder{planner: planner, run: request.Run, warnings: warnings, relief: relief, tidied: request.Started}
}

func (r *Recorder) apply(changes ...catalog.Change) error {
	return r.planner.Ledger().Apply(context.Background(), changes...)
}

// Claim pins new locations. If that fails, so do their commits, which report it.
func (r *Recorder) Claim(e machine.Claim) { _ = r.apply(r.planner.Lease().Claim(e.Locations)) }

// Note puts a report in the workflow's history, in one transaction with some more changes.
func (r *Recorder) Note(report *pb.Report, more ...catalog.Change) error {
	digest := workflow.Digest(r.planner.Compiled().Job.Document)
	change, err := catalog.NoteRun(catalog.Run{Started: r.planner.Turn(), Digest: digest, Report: WithLogTail(report)})
	if err != nil {
		return err
	}
	return r.apply(append([]catalog.Change{change}, more...)...)
}

// BeginDiscard starts to remove the files at a location.
func (r *Recorder) BeginDiscard(e machine.Discard) {
	r.background.Go(func() { _ = r.planner.Warehouse.RemoveIfQuick(e.Location) }) // what stays is swept later
}

// BeginForget starts to remove the files and the claims of a loop's round.
func (r *Recorder) BeginForget(e machine.Forget) {
	r.background.Go(func() { _ = r.planner.Keeper().Forget(r.planner.Lease(), e.Locations) }) // what stays is swept later
}

// BeginTidyIfDue starts to apply the size limit during a long run, unless that was done a moment ago.
func (r *Recorder) BeginTidyIfDue(ctx context.Context) {
	if time.Since(r.tidied) > tidyEvery {
		r.tidied = time.Now()
		r.background.Go(func() { _ = r.tidy(ctx) }) // the end of the run tries again, and reports what fails
	}
}

// tidy applies the size limit, and warns of each result of users' code that has to go.
func (r *Recorder) tidy(ctx context.Context) error {
	lost, err := r.planner.Keeper().TidyFor(ctx, r.planner.Lease())
	for _, h := range lost {
		r.warnings.addEviction(h, catalog.OverLimit)
	}
	return err
}

// AwaitBackground returns once all removals, tidyings and notings of bases that were begun have ended.
func (r *Recorder) AwaitBackground() { r.background.Wait() }
