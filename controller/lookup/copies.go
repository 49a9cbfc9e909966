package lookup

import (
	"fmt"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
)

// This file holds which pipelined ports a run saves because that pays, though nothing asks for them.

const (
	// readCost is the time to read a byte back, in nanoseconds. Writing it takes about one.
	readCost = 0.6
	// A price is the nanoseconds of work that each byte of a copy must spare. The usual one keeps the writing of all copies
	// within a tenth of the run. The input of an operator that was just edited is likely to be read again, so it need only
	// spare twice what it costs.
	usualPrice  = 10
	editedPrice = 3
	// leastSpared is the least saving that is worth a result's files and catalog rows.
	leastSpared = 15 * time.Millisecond
	// leastInput is the size of input, in bytes, below which measured times are mostly noise.
	leastInput = 8 << 20
)

// chooser estimates, step by step in the plan's order, how much work a copy of each port would spare a later run.
type chooser struct {
	*Planner
	blueprint *blueprint.Blueprint
	// before has each step's time when it last ran, with any settings.
	before []time.Duration
	wanted map[region.Port]vec.Columns
	// whole marks the ports that can have all the columns of a stored result, without a column being read or computed for that alone.
	whole map[region.Port]bool
	// spared is the work since the stored ports above each step, and input the bytes of the largest table above it.
	spared []time.Duration
	input  []int64
}

// chooseCopies adds to a schedule the copies that pay, by the sizes and times of earlier runs. A port without figures
// is tried if it feeds an edited operator, is the last before a blocking step or ends a chain of joins, since those are often small
// and read again.
func (p *Planner) chooseCopies(b *blueprint.Blueprint, before []time.Duration) {
	steps := len(b.Plan.Steps)
	c := &chooser{
		Planner: p, blueprint: b, before: before, wanted: wantedColumns(b),
		whole: map[region.Port]bool{}, spared: make([]time.Duration, steps), input: make([]int64, steps),
	}
	readers := map[region.Port][]int{}
	for i, l := range b.Schedule.Plan.Links {
		if b.Schedule.Status[i] == region.Pipelined {
			readers[l.From] = append(readers[l.From], l.To)
		}
	}
	b.Copies = map[region.Port]blueprint.Copy{}
	for index, step := range b.Plan.Steps {
		c.measure(index)
		for _, port := range b.Schedule.Plan.Ports(index) {
			_, stored := b.Schedule.Stores[port]
			if stored || readers[port] == nil || b.PlanPort(port).Alias == "" || step.Save != nil || len(b.Plan.Loops) > 0 {
				continue
			}
			chosen, ok := c.witness(port, readers[port])
			if !ok {
				chosen, ok = c.weigh(port, readers[port])
			}
			if !ok {
				continue
			}
			purpose := region.ByMeasure
			if chosen.Price == 0 {
				purpose = region.ByDefault
			}
			b.Copies[port] = chosen
			b.Schedule.Stores[port] = region.Store{Location: p.locationOf(port), Purpose: purpose}
		}
	}
}

// wantedColumns returns the columns that each port of a retained step must have.
func wantedColumns(b *blueprint.Blueprint) map[region.Port]vec.Columns {
	wanted := map[region.Port]vec.Columns{}
	for index, step := range slices.Backward(b.Plan.Steps) {
		if !b.Schedule.Retained[index] {
			continue
		}
		var outputs []vec.Columns
		for _, port := range b.Schedule.Plan.Ports(index) {
			if _, stored := b.Schedule.Stores[port]; stored {
				wanted[port] = step.Columns(port.Output)
			} else if wanted[port] == nil {
				wanted[port] = step.Outputs[port.Output].Schema.None()
			}
			outputs = append(outputs, wanted[port])
		}
		for input, used := range b.Plan.UsedColumns(step, outputs) {
			if link := step.Links[input]; b.Schedule.Status[link] == region.Pipelined {
				from := b.Schedule.Plan.Links[link].From
				used = slices.Clone(used)
				used.Add(wanted[from])
				wanted[from] = used
			}
		}
	}
	return wanted
}

// measure fills in input, spared and whole for a step, from those of the steps above it.
func (c *chooser) measure(index int) {
	s := c.blueprint.Schedule
	step := c.plan.Steps[index]
	for _, file := range step.Sources {
		c.input[index] += file.Size
	}
	for _, link := range step.Links {
		c.input[index] = max(c.input[index], c.input[s.Plan.Links[link].From.Step], c.sizes[c.plan.Origin(link).Name])
	}
	if !s.Retained[index] {
		return
	}
	var all []vec.Columns
	for output := range step.Outputs {
		all = append(all, step.Columns(output))
	}
	whole := true
	var above time.Duration
	for input, used := range c.plan.UsedColumns(step, all) {
		link := step.Links[input]
		from := s.Plan.Links[link].From
		if _, stored := s.Stores[from]; stored || s.Status[link] != region.Pipelined {
			above += time.Duration(readCost * float64(c.sizes[c.blueprint.PlanPort(from).Name]))
			continue
		}
		// Work above a diamond would count twice in a sum.
		above = max(above, c.spared[from.Step])
		whole = whole && (c.whole[from] || c.wanted[from].Covers(used))
	}
	c.spared[index] = above + c.before[index]*time.Duration(s.Workers[index])
	for _, port := range s.Plan.Ports(index) {
		c.whole[port] = whole && c.wanted[port].Covers(computed(step, port.Output)) && (len(step.Links) > 0 || c.wanted[port].Covers(all[port.Output]))
	}
}

// computed returns the columns of a port's stored result that its step would have to compute.
func computed(step *plan.Step, output int) vec.Columns {
	columns := slices.Clone(step.Computes)
	stored := step.Columns(output)
	for column := range columns {
		columns[column] = columns[column] && stored[column]
	}
	return columns
}

// weigh reports whether a copy of a port is worth writing.
func (c *chooser) weigh(port region.Port, readerIndexes []int) (_ blueprint.Copy, ok bool) {
	if !c.whole[port] || c.Key(port) == "" {
		return blueprint.Copy{}, false
	}
	var readers []*plan.Step
	for _, index := range readerIndexes {
		readers = append(readers, c.plan.Steps[index])
	}
	bytes := c.sizes[c.blueprint.PlanPort(port).Name]
	spared := c.spared[port.Step]
	chosen := blueprint.Copy{Why: "it is quicker to read than to compute", Price: usualPrice}
	if i := slices.IndexFunc(readers, c.evidence.edited); i >= 0 {
		// An edited filter that has moved above the port has changed its rows, and so will the next edit.
		if p := c.blueprint.PlanPort(port); p.Part != "" && c.evidence.recipes[p.Name].Key() != p.Key {
			return chosen, false
		}
		chosen = blueprint.Copy{Why: fmt.Sprintf("it is the input of %s, which was just edited", readers[i].Operator), Price: editedPrice}
	}
	switch {
	case c.input[port.Step] < leastInput:
		return chosen, false
	case bytes > 0:
		return chosen, spared >= leastSpared && int64(spared) >= chosen.Price*bytes
	}
	step := c.plan.Steps[port.Step]
	return chosen, len(step.Links) > 0 && slices.ContainsFunc(readers, func(s *plan.Step) bool {
		endsJoins := step.Phase == "probe" && s.Phase != "probe" && s.Phase != "build"
		return c.evidence.edited(s) || endsJoins || len(s.Ports) > 0 && (s.Outputs[0].Blocking || s.Ports[0].Alias == "") && s.Phase != "build"
	})
}
