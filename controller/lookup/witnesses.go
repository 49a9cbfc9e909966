package lookup

import (
	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan/rewrite"
	"github.com/reprise-flow/reprise/region"
)

// This file holds which ports a run saves only so that early cut-off can compare the next run's rows with them.

// SavedKey returns the key under which this run's result of a port enters the catalog, or "". At or below a volatile step
// that is the port's slot, which no run matches.
func (p *Planner) SavedKey(port region.Port) string {
	if p.request.NoCache || p.request.Verify {
		return ""
	}
	return p.plan.Steps[port.Step].Ports[port.Output].SavedKey()
}

// copiedKey is SavedKey for the ports that may be saved by default. Large results of built-in steps at or below a volatile
// one are not, since they will often be of no use.
func (p *Planner) copiedKey(port region.Port) string {
	if step := p.plan.Steps[port.Step]; step.Volatile == "" || step.Observed || step.Save != nil || p.small()[port.Step] {
		return p.SavedKey(port)
	}
	return ""
}

// smallSteps marks the steps at and above which no table is known to be large.
func (p *Planner) smallSteps() []bool {
	rows := p.plan.Logical.Estimate().Rows
	small := make([]bool, len(p.plan.Steps))
	for i, step := range p.plan.Steps {
		var bytes int64
		for _, file := range step.Sources {
			bytes += file.Size
		}
		for _, port := range step.Ports {
			bytes = max(bytes, p.sizes[port.Name])
		}
		large := bytes >= leastInput || rows[step.Node] >= rewrite.Large
		for _, link := range step.Links {
			large = large || !small[p.plan.Links[link].From]
		}
		small[i] = !large
	}
	return small
}

// witness reports whether a pipelined port is saved for the next run to compare with.
func (c *chooser) witness(port region.Port, readers []int) (chosen blueprint.Copy, ok bool) {
	step := c.plan.Steps[port.Step]
	// A large source is quick to read again, and a copy would double it.
	if c.SavedKey(port) == "" || step.Defers(port.Output, vec.MissingRows) || len(step.Links) == 0 && !c.small()[port.Step] {
		return chosen, false
	}
	if step.Volatile == step.Operator && (c.whole[port] || len(step.Links) == 0) && c.copiedKey(port) != "" {
		return blueprint.Copy{Why: "the same rows would spare the steps below"}, true
	}
	bytes := c.sizes[c.blueprint.PlanPort(port).Name]
	for _, index := range readers {
		reader := c.plan.Steps[index]
		if !reader.Observed || len(reader.Outputs) == 0 || reader.MarkedVolatile || !c.whole[port] {
			continue
		}
		why := "the same rows would spare " + reader.Operator
		work := int64(c.before[index]) * int64(c.blueprint.Schedule.Workers[index])
		if reader.CallsPerRow || c.small()[port.Step] || bytes > 0 && (bytes < leastInput || work >= usualPrice*bytes) {
			return blueprint.Copy{Why: why}, true
		}
		if bytes == 0 {
			// Code that takes whole batches may be as quick as the copy, so only a small one is made before that is measured.
			chosen, ok = blueprint.Copy{Why: why, Price: usualPrice, Carried: leastInput}, true
		}
	}
	return chosen, ok
}
