package machine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/reconfig"
	"github.com/reprise-flow/reprise/region"
)

// This file holds which updates a run can take, and what they do to its results.

// revision numbers the newest plan. The first is 0.
func (m *Machine) revision() int32 { return int32(len(m.updates)) }

// update takes all of a request or none. It returns nil if that changes nothing.
func (m *Machine) update(r request) (*pb.Update, error) {
	a := m.current
	if m.stopping() {
		return nil, errors.New("the run is ending")
	}
	d, err := a.Plan.Compare(r.plan)
	if err != nil || len(d.Steps) == 0 {
		return nil, err
	}
	if a.Compared != nil {
		return nil, errors.New("a run with --verify compares with what the settings that it began with gave")
	}
	if err := a.hasColumnsFor(r.plan); err != nil {
		return nil, err
	}
	if err := a.checkMirroredJoins(d.Steps); err != nil {
		return nil, err
	}
	pending := map[int][]int{} // by running region, the steps to replace
	update := &pb.Update{UnixNanos: r.at}
	for _, step := range d.Steps {
		if err := a.mayChange(r.plan, step); err != nil {
			return nil, err
		}
		update.Steps = append(update.Steps, a.Plan.Steps[step].ID)
		if id := a.Schedule.RegionOf[step]; a.regions[id].state == running {
			if pending[id] == nil {
				pending[id] = append([]int{}, a.regions[id].pending...)
			}
			if r.plan.Steps[step].Update == ops.Replaced && !slices.Contains(pending[id], step) {
				pending[id] = append(pending[id], step)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(pending)) {
		if _, err := a.scope(r.plan, id, pending[id]); err != nil {
			return nil, err
		}
	}

	for id, steps := range pending {
		a.regions[id].due = true
		a.regions[id].pending = steps
	}
	for _, words := range d.Words {
		update.Changes = append(update.Changes, pb.Clean(words))
	}
	m.updates = append(m.updates, update)
	rekeyed := a.adopt(r.plan, d.Steps)
	m.emit(Revise{Plan: r.plan, Rekeyed: rekeyed})
	return update, nil
}

// below marks some steps, and all that lie below them.
func below(plan *plan.Plan, steps ...int) []bool {
	marked := make([]bool, len(plan.Steps))
	for _, step := range steps {
		marked[step] = true
	}
	for _, l := range plan.Links {
		marked[l.To] = marked[l.To] || marked[l.From]
	}
	return marked
}

// mayChange returns why a step cannot become that of another plan at this point of the run.
func (a *attempt) mayChange(plan *plan.Plan, index int) error {
	next, err := plan.StepIn(index, a.iteration(plan.Steps[index].Loop))
	if err != nil {
		return fmt.Errorf("%s: %w", plan.Steps[index].Where, err)
	}
	if !a.Schedule.Retained[index] {
		return fmt.Errorf("%s is skipped, since saved results cover it", next.ID)
	}
	if a.finished(index) && a.inLastRound(next.Loop) {
		return fmt.Errorf("%s has finished", next.ID)
	}
	for step, reached := range below(a.Plan, index) {
		if !reached {
			continue
		}
		if !a.Schedule.Retained[step] {
			return fmt.Errorf("%s, below %s, is skipped, and the saved results that cover it come from the old settings", a.Plan.Steps[step].ID, next.ID)
		}
		for _, port := range a.Schedule.Plan.Ports(step) {
			if a.ReplayOf(port).Location != "" || a.kept[port].slices > 0 {
				return fmt.Errorf("%s reuses saved slices, which come from the old settings of %s", a.PlanPort(port).Name, next.ID)
			}
			if p := a.port(port); a.Plan.Steps[step].Loop == 0 && (p.committing || p.location != "") {
				return fmt.Errorf("%s, at or below %s, has finished", a.PlanPort(port).Name, next.ID)
			}
		}
		for _, l := range a.Schedule.Plan.Links {
			if l.From.Step == step && a.Schedule.Saved(l.From) && a.Schedule.Retained[l.To] {
				return fmt.Errorf("%s reads the saved result of %s, which comes from the old settings of %s", a.Plan.Steps[l.To].ID, a.PlanPort(l.From).Name, next.ID)
			}
		}
	}
	if r := a.regions[a.Schedule.RegionOf[index]]; r.state == running {
		return a.fits(r.tasks[slices.IndexFunc(r.tasks, func(t *pb.StepTask) bool { return int(t.Step) == index })], next)
	}
	return nil
}

// hasColumnsFor returns an error if another plan needs a column that was left out of a port's result, be that saved,
// stored by this run or being written.
func (a *attempt) hasColumnsFor(next *plan.Plan) error {
	for index, step := range next.Steps {
		for _, port := range a.Schedule.Plan.Ports(index) {
			if !a.Schedule.Saved(port) && a.port(port).written == "" && a.ReplayOf(port).Location == "" && a.kept[port].slices == 0 {
				continue
			}
			column := step.Lacking(port.Output, a.Plan.Steps[index].Stored(port.Output))
			if column != "" {
				return fmt.Errorf("the result of %s lacks column %q in this run, since nothing below used it", a.PlanPort(port).Name, column)
			}
			if len(step.Links) == 0 && !step.Columns(port.Output).Covers(a.Plan.Steps[index].Columns(port.Output)) {
				return errors.New("the run was planned again meanwhile; try once more")
			}
		}
	}
	return nil
}

// checkMirroredJoins returns an error if some changed steps lie on both sides of a join whose table is its left input and
// has been begun. As the workflow is written, the rows of that input pass straight through and meet one set of settings.
func (a *attempt) checkMirroredJoins(changed []int) error {
	for index, step := range a.Plan.Steps {
		if !step.Hints.Mirror || len(step.Links) != 2 {
			continue
		}
		table := a.Plan.Links[step.RecipeLink(0)].From
		above, under := a.AtOrAbove(table), below(a.Plan, index)
		first := slices.IndexFunc(changed, func(i int) bool { return above[i] && a.regions[a.Schedule.RegionOf[i]].state != waiting })
		if first >= 0 && slices.ContainsFunc(changed, func(i int) bool { return under[i] }) {
			return fmt.Errorf("%s holds back the rows of its left input, so those from %s could meet different settings below it", step.Operator, a.Plan.Steps[changed[first]].ID)
		}
	}
	return nil
}

// fits returns why a running step's workers and columns will not do for its new settings.
func (a *attempt) fits(task *pb.StepTask, next *plan.Step) error {
	if next.MaxWorkers > 0 && len(task.Places) > next.MaxWorkers {
		if next.MaxWorkers > 1 {
			return fmt.Errorf("the new settings of %s allow %d workers, and it runs on %d", next.ID, next.MaxWorkers, len(task.Places))
		}
		return fmt.Errorf("the new settings of %s need a single worker, and it runs on %d", next.ID, len(task.Places))
	}
	var wanted []vec.Columns
	for _, out := range task.Outputs {
		wanted = append(wanted, out.Columns)
	}
	needs := a.Plan.UsedColumns(next, wanted)
	if next.Needs != nil {
		needs = next.Needs(wanted)
	}
	for input, used := range needs {
		for column, needed := range used {
			if needed && !task.Inputs[input].Columns[column] {
				return fmt.Errorf("column %q does not reach %s in this run, since nothing there or below used it", a.Plan.Table(next.Links[input]).Schema[column].Name, next.ID)
			}
		}
	}
	return nil
}

// scope returns the change that replaces some steps of a region: which workers take part, and which links carry its
// markers. It fails if a step on the way holds rows back, since those could then be overtaken by a marker.
func (a *attempt) scope(plan *plan.Plan, id int, changed []int) (change *pb.Change, err error) {
	multiplies := func(index int) bool {
		step := plan.Steps[index]
		return len(step.Inputs) > 0 && (step.Flow == ops.OneToMany || step.Flow == ops.Holding)
	}
	change = &pb.Change{Replaced: numbers(changed)}
	mixed := below(plan, changed...)
	for _, part := range reconfig.Scope(a.Schedule.Plan, a.Schedule.Regions[id], changed, multiplies) {
		change.Steps = append(change.Steps, numbers(part.Steps)...)
		change.Links = append(change.Links, numbers(part.Links)...)
		for _, index := range part.Between {
			switch step := plan.Steps[index]; {
			case step.Flow == ops.OneToOne || slices.Contains(changed, index):
			case step.Flow == ops.Drawing && mixed[index]:
				change.Replaced = append(change.Replaced, int32(index))
			case step.Flow == ops.OneToMany:
				change.Watched = append(change.Watched, int32(index))
				if a.steps[index].spilled == 0 {
					continue
				}
				fallthrough
			default:
				err = fmt.Errorf("%s holds rows back, so those made from one row at %s above it could meet different settings below it", step.ID, plan.Steps[part.Heads[0]].ID)
			}
		}
	}
	return change, err
}

func numbers(indexes []int) (all []int32) {
	for _, index := range indexes {
		all = append(all, int32(index))
	}
	return all
}

// adopt makes an updated plan the attempt's own. An affected step that has begun becomes mixed. One that has not gets new
// keys and locations, and is returned.
func (a *attempt) adopt(compiled *plan.Plan, changed []int) (rekeyed []int) {
	affected := below(compiled, changed...)
	for i, step := range compiled.Steps {
		a.Schedule.Plan.Steps[i].MaxWorkers = step.MaxWorkers
		// A step that did the same as a changed one may get that one's key.
		affected[i] = affected[i] || !slices.EqualFunc(step.Ports, a.Plan.Steps[i].Ports, func(x, y plan.Port) bool { return x.Key == y.Key })
		a.mixed[i] = a.mixed[i] || affected[i] && (a.regions[a.Schedule.RegionOf[i]].state != waiting || a.regions[a.Schedule.RegionOf[i]].starts > 0)
		for _, link := range step.Links {
			a.mixed[i] = a.mixed[i] || a.mixed[compiled.Links[link].From]
		}
		if affected[i] && !a.mixed[i] {
			rekeyed = append(rekeyed, i)
			for output, port := range step.Ports {
				a.moved[region.Port{Step: i, Output: output}] = a.Locate(port.SavedKey())
			}
		}
	}
	next := *a.Blueprint // a commit under way may still read the old one
	next.Plan = compiled
	// What early cut-off hoped for was worked out for the old settings.
	next.CutOff.Sparable, next.CutOff.Awaited = nil, nil
	a.comparisonDue = false
	a.Blueprint = &next
	return rekeyed
}
