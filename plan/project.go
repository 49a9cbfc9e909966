package plan

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds which columns each port must have. That is worked out once for the whole plan, through stored ports
// too, and so does not depend on what happens to be saved.

// Columns returns the columns that a stored result of a port holds, and that a saved one must hold to be used.
func (s *Step) Columns(output int) vec.Columns {
	if columns := s.Ports[output].columns; columns != nil {
		return columns
	}
	return s.Outputs[output].Schema.All()
}

// Stored returns the schema of a port's stored result.
func (s *Step) Stored(output int) vec.Schema {
	return s.Outputs[output].Schema.Pick(s.Columns(output).Indexes())
}

// StoredPart says which part of its operator's output a port's stored result holds, or returns "" for all of it.
func (s *Step) StoredPart(output int) string {
	port := s.Ports[output]
	if port.columns == nil {
		return port.Part
	}
	columns := fmt.Sprintf("%d of its %d columns", len(port.columns.Indexes()), len(port.columns))
	if port.Part == "" {
		return columns
	}
	return columns + ", and " + port.Part
}

// Lacking returns the first column that a port needs and that a saved result's schema does not have, or "".
func (s *Step) Lacking(output int, saved vec.Schema) string {
	byName := saved.Finder()
	for _, f := range s.Stored(output) {
		if byName.Index(f.Name) < 0 {
			return f.Name
		}
	}
	return ""
}

// WithColumnsOf returns a plan in which the port of a step without inputs also has the columns of a saved result. So what
// replaces that result serves all that it did.
func (p *Plan) WithColumnsOf(at Output, saved vec.Schema) *Plan {
	step := *p.Steps[at.Step]
	columns := slices.Clone(step.Columns(at.Port))
	byName := saved.Finder()
	for column, f := range step.Outputs[at.Port].Schema {
		columns[column] = columns[column] || byName.Index(f.Name) >= 0
	}
	if !slices.Contains(columns, false) {
		columns = nil
	}
	step.Ports = slices.Clone(step.Ports)
	step.Ports[at.Port].columns = columns
	wider := *p
	wider.Steps = slices.Clone(p.Steps)
	wider.Steps[at.Step] = &step
	return &wider
}

// UsedColumns returns, for each of a step's inputs, the columns that it takes to give the wanted ones of each output.
func (p *Plan) UsedColumns(step *Step, wanted []vec.Columns) []vec.Columns {
	if step.Uses != nil {
		return step.Uses(wanted)
	}
	all := make([]vec.Columns, len(step.Links))
	for input, link := range step.Links {
		all[input] = p.Table(link).Schema.All()
	}
	return all
}

// KeepColumns widens the ports of a revised plan to the columns that they have in the running one, whose results may have
// been stored already. It is called before anything else has the revised plan.
func (p *Plan) KeepColumns(running *Plan) {
	if p.sameGraph(running) == nil {
		p.project(running)
	}
}

// ProjectAsWritten works out the ports' columns for a plan that runs without being lowered. It is called before anything
// else has the plan.
func (p *Plan) ProjectAsWritten() { p.project(nil) }

// project leaves just the needed columns to the ports at and below projected steps, and steps with an avoidable failure.
// Each port has at least those that it has in floor, unless that is nil.
func (p *Plan) project(floor *Plan) {
	p.slice()
	p.giveSlots()
	needed := p.neededColumns(floor)
	p.markReadWhole(needed)
	// Below such a step, a port cannot count on having all of its columns either.
	projected := p.atOrBelow(func(_ int, s *Step) bool { return s.Projected || s.Narrows })
	avoidable := p.atOrBelow(func(_ int, s *Step) bool { return s.hasAvoidableFailure() })
	for i, step := range p.Steps {
		// A small file's copy stays whole, since it is only given up if a value does not fit.
		narrow := projected[i] || avoidable[i] && len(step.Links) > 0
		for output, columns := range needed[i] {
			step.Ports[output].columns = nil
			if narrow && slices.Contains(columns, false) {
				step.Ports[output].columns = columns
			}
			step.Ports[output].needed = step.Ports[output].columns
		}
		// A step that raises faults would fail for a column that only a copy of its port wants.
		if (!avoidable[i] || step.Faults != ops.Raises) && p.passesAll(step) {
			for output := range step.Ports {
				step.Ports[output].columns = nil
			}
		}
	}
}

// atOrBelow marks the steps that pass a test, and all that are below those.
func (p *Plan) atOrBelow(test func(index int, s *Step) bool) []bool {
	marked := make([]bool, len(p.Steps))
	for i, step := range p.Steps {
		marked[i] = test(i, step) || slices.ContainsFunc(step.Links, func(link int) bool { return marked[p.Links[link].From] })
	}
	return marked
}

// requiredOutputs returns the ports that are a run's answer: those that nothing reads, and those that are viewed.
func (p *Plan) requiredOutputs() map[Output]bool {
	required := map[Output]bool{}
	for i, step := range p.Steps {
		for output := range step.Ports {
			required[Output{i, output}] = true
		}
	}
	for _, l := range p.Links {
		from := p.Steps[l.From]
		required[Output{l.From, l.Output}] = from.View && from.Ports[l.Output].Alias != ""
	}
	return required
}

// neededColumns returns, by step and output, the columns that something below uses or that floor has.
func (p *Plan) neededColumns(floor *Plan) [][]vec.Columns {
	needed := make([][]vec.Columns, len(p.Steps))
	for i, step := range p.Steps {
		for output, out := range step.Outputs {
			needed[i] = append(needed[i], out.Schema.None())
			if floor != nil && out.Schema.Equal(floor.Steps[i].Outputs[output].Schema) {
				needed[i][output].Add(floor.Steps[i].Columns(output))
			}
		}
	}
	required := p.requiredOutputs()
	fallible := p.atOrBelow(func(_ int, s *Step) bool { return slices.Contains(s.Fallible, true) })
	exposed := p.exposed(fallible)
	for i, step := range slices.Backward(p.Steps) {
		for output, columns := range needed[i] {
			at := Output{i, output}
			schema := step.Outputs[output].Schema
			switch {
			case required[at] || step.Loop != 0: // a loop may read any column again in its next round
				columns.Add(schema.All())
			case !p.staysWhole(step, output, needed[i]):
			case exposed[i]:
				columns.Add(schema.Marked(p.safeColumns(at, schema.All().Indexes())))
			default:
				columns.Add(schema.All())
			}
			if len(columns) > 0 && !slices.Contains(columns, true) {
				columns[p.placeholder(at, fallible[i])] = true
			}
		}
		for input, used := range p.UsedColumns(step, needed[i]) {
			l := p.Links[step.Links[input]]
			needed[l.From][l.Output].Add(used)
		}
	}
	return needed
}

// placeholder returns the column to keep of a port that needs none, since rows cannot be stored without one. fallible says
// that some column at or above the port may fail.
func (p *Plan) placeholder(at Output, fallible bool) int {
	if fallible {
		if safe := p.safeColumns(at, p.Steps[at.Step].Outputs[at.Port].Schema.All().Indexes()); len(safe) > 0 {
			return safe[0]
		}
	}
	return 0
}

// passesAll reports whether a pipelined step can give all of its columns without one more being read, computed or stored
// above it. A copy of its ports then holds them all, and so serves more edits.
func (p *Plan) passesAll(step *Step) bool {
	var all []vec.Columns
	for output, out := range step.Outputs {
		if out.Blocking || len(step.Links) == 0 || !step.Columns(output).Covers(step.Computes) {
			return false
		}
		all = append(all, out.Schema.All())
	}
	for input, used := range p.UsedColumns(step, all) {
		l := p.Links[step.Links[input]]
		if !p.Steps[l.From].Columns(l.Output).Covers(used) {
			return false
		}
	}
	return true
}

// staysWhole reports whether a port that is not required has all of its columns, however few are needed below.
func (p *Plan) staysWhole(step *Step, output int, needed []vec.Columns) bool {
	asked := step.Ports[output].Alias != "" && step.Save != nil && *step.Save
	if asked || step.Observed && !step.Narrows {
		return true
	}
	if !step.Outputs[output].Blocking || step.Narrows {
		return false
	}
	// A step such as an aggregate takes no more input for all of its columns, and an edit below may want another.
	all := slices.Clone(needed)
	all[output] = step.Outputs[output].Schema.All()
	return slices.EqualFunc(p.UsedColumns(step, all), p.UsedColumns(step, needed), slices.Equal)
}
