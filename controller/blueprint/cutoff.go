package blueprint

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/region"
)

// This file holds what early cut-off adds to a blueprint, and how it changes one while the run is under way.

// CutOff is what early cut-off hopes for in a run, and what it has achieved so far.
type CutOff struct {
	// Sparable marks the retained steps that need not run if the ports above them give the rows that they gave before.
	Sparable map[int]bool
	// Awaited marks the ports that must be complete before that can be told.
	Awaited map[region.Port]bool
	// Spared marks the steps that were retained, and are now skipped. Same marks the ports whose rows have led to that.
	Spared map[int]bool
	Same   map[region.Port]bool
}

// Progress is how far a run has come, as far as early cut-off needs to know.
type Progress struct {
	// Waiting marks the retained steps that have never begun.
	Waiting []bool
	// Complete has the results of the awaited ports that the run has saved.
	Complete map[region.Port]region.Result
	// Executions has those that the run has made or reuses.
	Executions Executions
}

// Adoption is a saved result that has turned out to be just what a port would give.
type Adoption struct {
	region.Result
	// Steps are those that it was made by, and Took is how long they took.
	Steps []int
	Took  time.Duration
	// Same lists the ports above whose rows were compared, and found to be as before.
	Same []region.Port
}

// Adopting returns the blueprint in which some waiting ports have saved results. Executions are all that those come from.
func (b *Blueprint) Adopting(adoptions []Adoption, executions Executions, waiting []bool) *Blueprint {
	next := *b
	next.Reasons = slices.Clone(b.Reasons)
	next.Timings = slices.Clone(b.Timings)
	next.Copies = maps.Clone(b.Copies)
	next.Slices = maps.Clone(b.Slices)
	next.CutOff.Spared = cloned(b.CutOff.Spared)
	next.CutOff.Same = cloned(b.CutOff.Same)
	var results []region.Result
	for _, a := range adoptions {
		results = append(results, a.Result)
		for _, port := range a.Same {
			next.CutOff.Same[port] = true
		}
	}
	next.Schedule = b.Schedule.Sparing(results, waiting)
	next.Reused = cloned(b.Reused)
	for step, retained := range next.Schedule.Retained {
		if !retained && b.Schedule.Retained[step] {
			next.CutOff.Spared[step] = true
			next.Reasons[step] = UnneededReason
			delete(next.Slices, step)
			if x := executions[step]; x != nil {
				next.Reused[step] = x
			}
		}
	}
	next.explainUnneeded()
	for _, a := range adoptions {
		next.explainAdoption(a)
	}
	next.forgetSlices(results)
	maps.DeleteFunc(next.Copies, func(port region.Port, _ Copy) bool { return next.Schedule.Stores[port].Location == "" })
	return &next
}

func cloned[M ~map[K]V, K comparable, V any](m M) M {
	copied := M{}
	maps.Copy(copied, m)
	return copied
}

// explainUnneeded corrects the reasons of the steps whose saved results only spared steps would have read.
func (b *Blueprint) explainUnneeded() {
	used := cloned(b.Schedule.Required)
	for link, l := range b.Schedule.Plan.Links {
		used[l.From] = used[l.From] || b.Schedule.Status[link] != region.Skipped
	}
	for step, reason := range b.Reasons {
		remarks, reused := strings.CutPrefix(reason, ReusedReason)
		if reused && !slices.ContainsFunc(b.Schedule.Plan.Ports(step), func(port region.Port) bool { return used[port] }) {
			b.Reasons[step] = UnneededReason + remarks
		}
	}
}

// explainAdoption gives the step of an adopted result its reason, and the time of all the steps that made the result.
func (b *Blueprint) explainAdoption(a Adoption) {
	if !b.CutOff.Spared[a.Port.Step] {
		return
	}
	b.Reasons[a.Port.Step] = "what it reads is as before, so its saved result is reused"
	if !b.Schedule.Needed[a.Port] {
		b.Reasons[a.Port.Step] = "what it reads is as before, and nothing that runs needs it"
	}
	if !slices.ContainsFunc(a.Steps, func(step int) bool { return b.Timings[step] > 0 }) {
		b.Timings[a.Port.Step] = a.Took
	}
}

// forgetSlices has the steps below some adopted results take their rows whole. The batches there name another run's slices.
func (b *Blueprint) forgetSlices(adopted []region.Result) {
	whole := map[region.Port]bool{}
	for _, r := range adopted {
		whole[r.Port] = true
	}
	for _, l := range b.Plan.Links {
		if b.Slices[l.To] == nil || !whole[region.Port{Step: l.From, Output: l.Output}] || l.Input >= b.Plan.Steps[l.To].SlicedInputs() {
			continue
		}
		delete(b.Slices, l.To)
		for _, port := range b.Schedule.Plan.Ports(l.To) {
			whole[port] = true
			if b.Copies[port].Partial {
				delete(b.Schedule.Stores, port)
			}
		}
	}
}

// Made is what one region has saved, and from what.
type Made struct {
	// Saved has the results of its ports that have entered the catalog. Read has the stored results that it read, without a
	// location if no later run can use one.
	Saved, Read map[region.Port]region.Result
	// Efforts has that of each of its steps.
	Efforts map[int]Effort
}

// Effort is what it took to run a step.
type Effort struct {
	// Took is the mean time of its workers, and Work their sum.
	Took, Work time.Duration
	BytesIn    int64
}
