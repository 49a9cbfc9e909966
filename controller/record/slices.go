package record

import (
	"context"

	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// slicing returns the changes that let runs with other files find a result's slices, and that drop the result which it outdates.
func slicing(e machine.Commit) (changes []catalog.Change) {
	b := e.Blueprint
	step := b.Plan.Steps[e.Port.Step]
	if b.Slices[e.Port.Step] == nil || step.Sliced == nil || !step.Sliced.WorthListing() || step.Slicing != ops.Condensing && mixesSlices(e) {
		return nil
	}
	if replay := b.ReplayOf(e.Port); replay.Outdated && replay.Key != b.PlanPort(e.Port).Key {
		changes = append(changes, catalog.Forget(catalog.Entry{Key: replay.Key, Location: replay.Location}))
	}
	saved := catalog.Sliced{Key: b.PlanPort(e.Port).Key, Location: e.Location}
	for _, key := range step.Sliced.Keys {
		saved.Slices = append(saved.Slices, key[:]...)
	}
	for _, family := range b.Plan.FamiliesServed(plan.Output{Step: e.Port.Step, Port: e.Port.Output}) {
		saved.Family = family
		changes = append(changes, catalog.NoteSlices(saved))
	}
	return changes
}

// KeepSlices makes the finished slices of a lost region's port readable. If that fails, so do their readers, which report it.
func (r *Recorder) KeepSlices(ctx context.Context, e machine.KeepSlices) {
	step := e.Plan.Steps[e.Port.Step]
	_, _ = r.planner.Warehouse.RetryUntil(ctx).Commit(e.Location, step.Stored(e.Port.Output), "its first slices", e.Parts, false)
}

// mixesSlices reports whether a batch of a result has rows from several slices, as below a join that has spilled.
func mixesSlices(e machine.Commit) bool {
	for _, part := range e.Parts {
		for _, block := range part.Blocks {
			if block.FirstSlice != block.LastSlice {
				return true
			}
		}
	}
	return false
}
