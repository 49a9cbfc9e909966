package plan

import "slices"

// Learning describes a plan that has only the first part of its workflow, since only a run can tell some operators' columns.
//
// It ends in their steps that have ops.Step.Learn. Once those have results, the workflow is compiled again with the columns, and
// that plan reads the required outputs of this one.
type Learning struct {
	// Operators names those whose columns it tells.
	Operators []string
	// Later holds those, and all others that it leaves to the next plan.
	Later []Later
}

// Later is an operator that is not planned yet. Inputs are written NAME.PORT, and Outputs are its type's ports.
type Later struct {
	Name            string
	Inputs, Outputs []string
}

// LeavesForLater reports whether an operator is in the run, but has no step in this plan.
func (p *Plan) LeavesForLater(operator string) bool {
	return p.Learning != nil && !slices.Contains(p.Learning.Operators, operator) &&
		slices.ContainsFunc(p.Learning.Later, func(l Later) bool { return l.Name == operator })
}

// Repeats reports whether a step would give the same rows if it and those above it ran again.
func (s *Step) Repeats() bool { return s.Volatile == "" && len(s.ObservedSteps) == 0 }
