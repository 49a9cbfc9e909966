package machine

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/region"
)

// This file holds the machine's part in early cut-off. It asks for a comparison at the start, and after each region that
// has completed an awaited port. No region starts until the answer has come, which may spare steps that are still waiting.

// cutOffIfDue asks for a comparison, and reports whether one is under way.
func (m *Machine) cutOffIfDue() bool {
	a := m.current
	if a.comparisonDue && !a.comparing && m.admitted && !m.paused && !m.stopping() {
		a.comparisonDue = false
		a.comparing = true
		m.emit(CutOff{Blueprint: a.Blueprint, Progress: a.cutOffProgress()})
	}
	return a.comparing
}

func (a *attempt) cutOffProgress() blueprint.Progress {
	progress := blueprint.Progress{Waiting: make([]bool, len(a.steps)), Complete: map[region.Port]region.Result{}, Executions: blueprint.Executions{}}
	for step := range a.steps {
		progress.Waiting[step] = a.isWaiting(step)
		if x := cmp.Or(a.steps[step].execution, a.Reused[step]); x != nil {
			progress.Executions[step] = x
		}
	}
	for port := range a.CutOff.Awaited {
		// The result of a region that is still running may yet be made again, from another execution.
		if r := a.savedResult(port); r.Location != "" && a.regions[a.Schedule.RegionOf[port.Step]].state == ended {
			progress.Complete[port] = r
		}
	}
	return progress
}

// isWaiting reports whether a step is to run, and has never begun.
func (a *attempt) isWaiting(step int) bool {
	r := &a.regions[a.Schedule.RegionOf[step]]
	return r.state == waiting && r.starts == 0
}

// savedResult returns a port's result if that is in the catalog, and else one without a location.
func (a *attempt) savedResult(port region.Port) region.Result {
	if p := a.port(port); p.listed && !a.mixed[port.Step] {
		return region.Result{Port: port, Location: p.location, Rows: p.stored}
	}
	return region.Result{Port: port}
}

// cutOffDone goes on with the blueprint that a comparison has led to.
func (m *Machine) cutOffDone(e CutOffDone) {
	a := m.current
	a.comparing = false
	for _, warning := range e.Warnings {
		m.warnf("%s", warning)
	}
	changed := e.Blueprint != a.Blueprint
	if changed {
		a.spare(e.Blueprint)
	}
	m.takeDeferred()
	m.advance()
	if changed && !m.finished() { // only Finish may show that the run has ended
		m.emit(Record{})
	}
}

// spare takes a blueprint with one more skip region, whose steps were waiting.
func (a *attempt) spare(b *blueprint.Blueprint) {
	a.Blueprint = b
	a.regions = append(a.regions, regionRun{})
	for _, r := range b.Schedule.Regions {
		if len(r.Steps) == 0 {
			a.regions[r.ID].state = ended
		}
	}
	a.skip(b.Schedule.Regions[len(a.regions)-1])
}

// noteBases has the catalog told what a region's results were made from, once the region has ended.
func (m *Machine) noteBases(id int) {
	a := m.current
	made := blueprint.Made{Saved: map[region.Port]region.Result{}, Read: map[region.Port]region.Result{}, Efforts: map[int]blueprint.Effort{}}
	steps := a.Schedule.Regions[id].Steps
	for _, step := range steps {
		took := a.took(step)
		made.Efforts[step] = blueprint.Effort{Took: took, Work: took * time.Duration(a.steps[step].workers), BytesIn: a.steps[step].bytesIn}
		for _, port := range a.Schedule.Plan.Ports(step) {
			if r := a.savedResult(port); r.Location != "" {
				made.Saved[port] = r
				a.comparisonDue = a.comparisonDue || a.CutOff.Awaited[port]
			}
		}
		for _, link := range a.Plan.Steps[step].Links {
			switch from := a.Schedule.Plan.Links[link].From; a.Schedule.Status[link] {
			case region.CacheRead:
				made.Read[from] = a.Schedule.Usable[from]
			case region.Materialized:
				made.Read[from] = a.savedResult(from)
			}
		}
	}
	hasInputs := slices.ContainsFunc(steps, func(step int) bool { return len(a.Plan.Steps[step].Links) > 0 })
	if len(made.Saved) > 0 && hasInputs && len(a.Plan.Loops) == 0 {
		m.emit(NoteBases{Blueprint: a.Blueprint, Made: made})
	}
}
