package plan

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds which rows and columns of each port are certain to be read, so that a step which cannot compute one
// fails the run. It goes by the whole plan, and so does not depend on what is saved or on the schedule.

// Defers reports whether a run may succeed despite a vec.Fault in a column of a port, or one of vec.MissingRows.
func (s *Step) Defers(output, column int) bool {
	port := s.Ports[output]
	return port.limited || column != vec.MissingRows && port.readWhole != nil && !port.readWhole[column]
}

// markReadWhole sets the ports' readWhole and limited, given the columns that each port needs.
func (p *Plan) markReadWhole(needed [][]vec.Columns) {
	required := p.requiredOutputs()
	for i, step := range p.Steps {
		for output, out := range step.Outputs {
			port := &step.Ports[output]
			port.limited = !required[Output{i, output}]
			port.readWhole = out.Schema.None()
			if !port.limited {
				port.readWhole = out.Schema.All()
			}
		}
	}
	for i, step := range slices.Backward(p.Steps) {
		for input, used := range p.readWholeBy(step, needed[i]) {
			l := p.Links[step.Links[input]]
			port := &p.Steps[l.From].Ports[l.Output]
			port.limited = false
			port.readWhole.Add(used)
		}
	}
}

// readWholeBy returns the columns of each input that a step is certain to read to the end, or nil if it may stop early.
func (p *Plan) readWholeBy(step *Step, needed []vec.Columns) []vec.Columns {
	if step.Faults == ops.Raises {
		return p.UsedColumns(step, needed)
	}
	if step.Faults == ops.Limits || !slices.ContainsFunc(step.Ports, func(port Port) bool { return !port.limited }) {
		return nil
	}
	var wanted []vec.Columns
	for _, port := range step.Ports {
		wanted = append(wanted, port.readWhole)
	}
	return p.UsedColumns(step, wanted)
}

// hasAvoidableFailure reports whether a step has a column that may fail, and that is not certain to be read whole. If that
// were computed only because some port is stored, the run would fail or not by what is stored.
func (s *Step) hasAvoidableFailure() bool {
	return s.Fallible != nil && !s.Ports[0].readWhole.Covers(s.Fallible)
}

// exposed marks the steps that would fail the run at once over a Fallible column which only their port's stored result wants:
// those at or below a step that raises faults, and that has such a column or is below one.
func (p *Plan) exposed(fallible []bool) []bool {
	return p.atOrBelow(func(i int, s *Step) bool { return fallible[i] && s.Faults == ops.Raises && len(s.Links) > 0 })
}

// safeColumns returns those of some columns of a port that take no Fallible column which would not be computed otherwise.
func (p *Plan) safeColumns(at Output, columns []int) []int {
	if !p.takeFallible(at, columns) {
		return columns
	}
	if len(columns) == 1 {
		return nil
	}
	half := len(columns) / 2
	return slices.Concat(p.safeColumns(at, columns[:half]), p.safeColumns(at, columns[half:]))
}

// takeFallible follows some columns of a port upstream, and reports whether it meets a Fallible one. It leaves out what a
// step uses whatever is wanted.
func (p *Plan) takeFallible(at Output, columns []int) bool {
	wanted := map[int][]vec.Columns{}
	want := func(at Output, column int) {
		if wanted[at.Step] == nil {
			wanted[at.Step] = p.Steps[at.Step].NoColumns()
		}
		wanted[at.Step][at.Port][column] = true
	}
	for _, column := range columns {
		want(at, column)
	}
	for i := at.Step; len(wanted) > 0; i-- {
		step, outputs := p.Steps[i], wanted[i]
		if outputs == nil {
			continue
		}
		delete(wanted, i)
		if step.Fallible.Meets(outputs[0]) {
			return true
		}
		always := p.UsedColumns(step, step.NoColumns())
		for input, used := range p.UsedColumns(step, outputs) {
			l := p.Links[step.Links[input]]
			for _, column := range used.Indexes() {
				if !always[input][column] {
					want(Output{l.From, l.Output}, column)
				}
			}
		}
	}
	return false
}
