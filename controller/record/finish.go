package record

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/reprise-flow/reprise/controller/machine"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// One in pruneOneIn of the runs that compute something prunes its workflow's history.
const pruneOneIn = 64

// Finish records the last report of a run that was planned, and tidies the warehouse. It comes after AwaitBackground. It adds
// what it learns to the report, and returns whether the catalog now has all of that report. The context ends if the run
// was cancelled, which cuts short only the work that can be left to a later run.
func (r *Recorder) Finish(ctx context.Context, e machine.Finish, last *pb.Report) (whole bool) {
	if !last.Overtaken && ctx.Err() == nil {
		byFolder := map[string][]*pb.Execution{}
		for i, step := range e.Steps {
			if step.Execution != nil {
				dir := e.Blueprint.Plan.Steps[i].Dir
				byFolder[dir] = append(byFolder[dir], step.Execution)
			}
		}
		for dir, executions := range byFolder {
			last.Overtaken = last.Overtaken || r.planner.ReadsHaveChanged(ctx, dir, executions)
		}
	}
	changes := slices.Concat(measurements(e), r.bases.changes, r.supersedeRest(e, last), r.retention(e, last))
	err := r.Note(last, append(changes, r.warnings.evictions())...)
	recorded := err == nil
	if !recorded {
		last.Warnings = append(last.Warnings, pb.Clean("the run was not recorded: "+err.Error()))
	} else if last.Controller != nil {
		if failure, givenUp := errors.AsType[*pb.Failure](Standing(context.Background(), r.planner.Catalog, r.run)); givenUp {
			last.State = pb.RunState_RUN_STATE_FAILED
			last.Failure = failure
		}
	}
	if err := r.tidy(ctx); err != nil && ctx.Err() == nil {
		r.warnings.Add("the warehouse was not tidied: " + err.Error())
	}
	if added := r.warnings.AddTo(last); added && recorded {
		recorded = r.amend(last) == nil
	}
	return recorded && len(last.Log) <= recordedLines
}

// NoteLearned records what a learning plan has measured, since Finish knows only the run's last plan.
func (r *Recorder) NoteLearned(e *machine.Learned) {
	_ = r.apply(measurements(machine.Finish{Blueprint: e.Blueprint, Steps: e.Steps})...) // they only guide later runs
}

// measurements returns the sizes and times that guide the planning of later runs.
func measurements(e machine.Finish) (changes []catalog.Change) {
	for i, outcome := range e.Steps {
		if !outcome.Measured {
			continue
		}
		for output, port := range e.Blueprint.Plan.Steps[i].Ports {
			changes = append(changes, catalog.NoteSize(port.Name, outcome.Bytes[output]))
			if port.Key != "" && !outcome.Mixed {
				changes = append(changes, catalog.NoteTiming(catalog.Timing{Key: port.Key, Busy: outcome.Busy}))
			}
		}
	}
	return changes
}

// retention returns the changes that say what is spared from eviction after the run, and that prune old records.
func (r *Recorder) retention(e machine.Finish, last *pb.Report) []catalog.Change {
	var shown []string
	for step, report := range last.Steps {
		for output, out := range report.Outputs {
			if out.Required {
				shown = append(shown, out.Location, e.Blueprint.Compared[region.Port{Step: step, Output: output}].Location)
			}
		}
	}
	lease := r.planner.Lease()
	changes := []catalog.Change{lease.SpareCode(r.planner.CodeKeys())}
	if len(r.planner.Request().Until) > 0 {
		changes = append(changes, lease.KeepSparingCode(r.planner.PortNames()))
	}
	changes = append(changes, lease.Show(shown), catalog.PruneRuns())
	if last.WorkersStarted > 0 && rand.N(pruneOneIn) == 0 {
		changes = append(changes, catalog.PruneHistory())
	}
	return changes
}

// amend records the last report again, with the warnings that have come since.
func (r *Recorder) amend(last *pb.Report) error {
	change, err := catalog.AmendRun(WithLogTail(last))
	if err != nil {
		return err
	}
	return r.planner.Ledger().With(r.relief(false)).Apply(context.Background(), change)
}

// Standing returns an error if another node has given up on a run that this one controls. That is final, even if this
// node was only frozen or cut off: the user may have run the workflow again since.
func Standing(ctx context.Context, db *catalog.Catalog, id string) error {
	run, err := db.Run(ctx, id)
	if err == nil && run != nil && run.Report.Failure != nil {
		return run.Report.Failure
	}
	return err
}
