package lookup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/blueprint"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds early cut-off during a run: it compares the ports that are complete with what they gave before, and adopts
// the prospects whose inputs are all the same. Nothing here fails a run. Where anything goes wrong, the steps simply run.

// cutOff is what early cut-off keeps from one call to the next, for the latest blueprint.
type cutOff struct {
	// prospects holds those that are still open.
	prospects prospects
	adopted   map[region.Port]region.Result
	comparer  *comparer
	// thorough says that the run has met damage, so that all of a result is checked before it is adopted.
	thorough bool
}

// adopter is one call of CutOff.
type adopter struct {
	*Planner
	blueprint.Progress
	ctx       context.Context
	blueprint *blueprint.Blueprint
	adoptions []blueprint.Adoption
	changes   []catalog.Change
	warnings  []string
	// differing has, for each port that was not adopted, the inputs in whose columns a comparison found a change.
	differing map[region.Port][]region.Port
}

// CutOff adopts the saved results that have turned out to serve waiting ports, and records that they do. It returns the
// blueprint to go on with, and warnings. Only Recorder's use of the planner may overlap with it.
func (p *Planner) CutOff(ctx context.Context, b *blueprint.Blueprint, progress blueprint.Progress) (*blueprint.Blueprint, []string) {
	a := &adopter{Planner: p, Progress: progress, ctx: ctx, blueprint: b, differing: map[region.Port][]region.Port{}}
	open := p.cutOff.prospects
	for _, port := range open.ports() {
		if !progress.Waiting[port.Step] || a.settle(port) {
			delete(open, port)
		}
	}
	if len(a.adoptions) == 0 {
		return b, a.warnings
	}
	a.dropPartlySame()
	next := b.Adopting(a.adoptions, a.Executions, progress.Waiting)
	p.addAges(next, func(step int) bool { return next.CutOff.Spared[step] && !b.CutOff.Spared[step] })
	for _, adoption := range a.adoptions {
		if key := next.PlanPort(adoption.Port).Key; key != "" && next.Timings[adoption.Port.Step] > 0 {
			a.changes = append(a.changes, catalog.NoteTiming(catalog.Timing{Key: key, Busy: next.Timings[adoption.Port.Step]}))
		}
	}
	if err := p.ledger.Apply(ctx, a.changes...); err != nil && ctx.Err() == nil {
		a.warnings = append(a.warnings, "the next run will have to compare rows again: "+err.Error())
	}
	return next, a.warnings
}

// settle adopts the newest of a port's prospects that holds, and reports whether one does. It drops those that do not, and
// keeps those that it is too early for.
func (a *adopter) settle(port region.Port) (adopted bool) {
	var later []*prospect
	for _, candidate := range a.cutOff.prospects[port] {
		if slices.ContainsFunc(candidate.inputs, func(in prospectInput) bool { return !in.unchanged && a.present(in.port).Location == "" }) {
			later = append(later, candidate)
		} else if a.inputsAreSame(port, candidate) && a.adopt(port, candidate) {
			delete(a.differing, port)
			return true
		}
	}
	a.cutOff.prospects[port] = later
	return false
}

// dropPartlySame keeps the report from saying that a port gave the same rows, if that holds for the columns which one
// branch reads and not for those of another.
func (a *adopter) dropPartlySame() {
	changed := slices.Concat(slices.Collect(maps.Values(a.differing))...)
	for i, adoption := range a.adoptions {
		a.adoptions[i].Same = slices.DeleteFunc(adoption.Same, func(port region.Port) bool { return slices.Contains(changed, port) })
	}
}

// present returns the result that has a port's rows in this run, which is zero if there is none yet.
func (a *adopter) present(port region.Port) region.Result {
	for _, results := range []map[region.Port]region.Result{a.cutOff.adopted, a.blueprint.Schedule.Usable, a.Complete} {
		if r, found := results[port]; found {
			return r
		}
	}
	return region.Result{}
}

// inputsAreSame reports whether each input of a port's prospect gives the rows that it gave then.
func (a *adopter) inputsAreSame(port region.Port, candidate *prospect) bool {
	var compared []prospectInput
	for _, in := range candidate.inputs {
		switch now := a.present(in.port); {
		case in.unchanged, now.Location == in.before.Location:
		case in.compared && now.Rows == in.before.Rows:
			compared = append(compared, in)
		default:
			return false
		}
	}
	for _, in := range compared {
		if !a.isAsBefore(in) {
			a.differing[port] = append(a.differing[port], in.port)
			return false
		}
	}
	return true
}

// isAsBefore compares an input's present result with its earlier one or, if that has gone, with its digest.
func (a *adopter) isAsBefore(in prospectInput) bool {
	now := a.present(in.port).Location
	if in.saved != nil && (in.before.Digest == "" || a.blueprint.Plan.Steps[in.Step].Outputs[in.Port].Ordered) {
		if same, err := a.cutOff.comparer.same(a.ctx, in.before.Location, now, in.Columns); err == nil {
			return same
		}
	}
	if in.before.Digest == "" {
		return false
	}
	digest, err := a.cutOff.comparer.digest(a.ctx, now, in.Columns)
	return err == nil && digest == in.before.Digest
}

// adopt takes a prospect whose inputs are the same, unless its result has gone or is damaged, or its code's execution no longer stands.
func (a *adopter) adopt(port region.Port, candidate *prospect) bool {
	step, entry := a.blueprint.Plan.Steps[port.Step], candidate.entry
	pinned, err := a.Find(a.ctx, []string{entry.Key})
	if err != nil || !slices.ContainsFunc(pinned, func(e catalog.Entry) bool { return e.Location == entry.Location }) {
		return false
	}
	manifest, err := a.check(a.ctx, entry.Location, a.blueprint.Schedule.Required[port] || a.cutOff.thorough)
	if err == nil && !manifest.Schema.Equal(step.Stored(port.Output)) {
		return false // what a further column was made from has not been compared
	}
	stands := true
	if err == nil && step.Observed {
		stands, err = a.adoptExecution(port, entry)
	}
	if errors.Is(err, warehouse.ErrDamaged) {
		a.warnings = append(a.warnings, fmt.Sprintf("the saved result of %s is %v; it is computed again", step.Ports[port.Output].Name, err))
		_ = a.ledger.Apply(a.ctx, catalog.Forget(entry)) // else the next run finds the damage too
	}
	if err != nil || !stands {
		return false
	}
	adoption := blueprint.Adoption{
		Result: region.Result{Port: port, Warehouse: a.Warehouse.ID(), Location: entry.Location, Rows: entry.Rows},
		Steps:  candidate.steps, Took: candidate.basis.Took,
	}
	for _, in := range candidate.inputs {
		if !in.unchanged && a.present(in.port).Location != in.before.Location {
			adoption.Same = append(adoption.Same, in.port)
		}
	}
	a.adoptions = append(a.adoptions, adoption)
	a.cutOff.adopted[port] = adoption.Result
	a.changes = append(a.changes, a.recording(port, candidate))
	return true
}

// adoptExecution reports whether the execution behind a result of users' code still stands, and then restores its files. It
// looks afresh, since the code above may have written what this code read.
func (a *adopter) adoptExecution(port region.Port, entry catalog.Entry) (stands bool, _ error) {
	if len(entry.Executions) == 0 {
		return false, nil
	}
	x := proto.CloneOf(concealed(ownExecution(entry), a.plan.Steps[port.Step].Code))
	x.Key = a.SavedKey(port)
	a.Executions[port.Step] = x
	checker := a.newExecutionChecker(a.ctx, candidates{x.Key: {entry}})
	if checker.change(port.Step, a.Executions) != "" {
		delete(a.Executions, port.Step)
		return false, nil
	}
	due := checker.view.Differing(checker.finalFiles(a.Executions, []int{port.Step}))
	err := checker.restoreFiles(a.ctx, entry.Location, due)
	if err != nil {
		delete(a.Executions, port.Step)
	}
	return true, err
}

// recording returns the change after which the next run finds an adopted result by the port's key, and compares with the
// present results of its inputs.
func (a *adopter) recording(port region.Port, candidate *prospect) catalog.Change {
	step, entry, basis := a.blueprint.Plan.Steps[port.Step], candidate.entry, candidate.basis
	name := step.Ports[port.Output].Name
	entry.Alias = a.SavedKey(port)
	entry.Canonical = step.Ports[port.Output].Recipe.Canonical()
	entry.Executions = make([]*pb.Execution, len(step.ObservedSteps))
	for i, observed := range step.ObservedSteps {
		entry.Executions[i] = a.Executions[observed]
	}
	read := []string{entry.Location}
	basis.Inputs = slices.Clone(basis.Inputs)
	for i, in := range candidate.inputs {
		basis.Inputs[i] = in.before
		basis.Inputs[i].Place = in.Place
		basis.Inputs[i].Key = determiningKey(a.blueprint.Plan, in.Output)
		if now := a.present(in.port); now.Location != "" {
			basis.Inputs[i].Location, basis.Inputs[i].Rows = now.Location, now.Rows
			read = append(read, now.Location)
		}
	}
	changes := []catalog.Change{catalog.Touch(entry.Key, name, a.request.Started), catalog.NoteBasis(basis)}
	if step.Volatile == "" && len(entry.Executions) > 0 {
		changes = append(changes, catalog.MakeWayForAlias(entry.Alias, FromOtherEnvironment(entry.Executions)))
	}
	changes = append(changes, catalog.SaveAlias(entry))
	if entry.Alias != entry.Key {
		changes = append(changes, catalog.NoteLineage(entry.Alias, entry.Key, a.turn))
	}
	if entry.UsersCode {
		changes = append(changes, a.lease.SpareCode([]string{entry.Key}))
	}
	return catalog.UnlessSuperseded(read, changes...)
}
