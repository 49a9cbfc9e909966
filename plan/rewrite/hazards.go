package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/plan"
)

// ClearHazards finds the expressions over large tables that cannot overflow after all, by the bounds of their columns. It
// changes no step, but later rules may then move filters past them.
func ClearHazards(large float64) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		known, largest := l.Known(), largestInputs(l, l.Estimate())
		var choices [][]int
		for i, n := range l.Nodes {
			if !slices.ContainsFunc(n.Inputs, func(in plan.Edge) bool { return max(largest[in.Node], largest[i]) >= large }) {
				continue
			}
			var inputs []expr.Known
			for _, in := range n.Inputs {
				inputs = append(inputs, known[in.Node])
			}
			choice := []int{i}
			for at, hazard := range n.Hazards {
				if !hazard.Within(inputs) {
					choice = append(choice, at)
				}
			}
			if len(choice) > 1 {
				choices = append(choices, choice)
			}
		}
		return move(l, hazardsRule, choices)
	}
}

// clearHazards takes choices of a node and the places of some of its hazards.
func clearHazards(e *plan.Editor, choices [][]int) {
	for _, c := range choices {
		n := &e.Nodes[c[0]]
		var left []ops.Hazard
		for at, hazard := range n.Hazards {
			if !slices.Contains(c[1:], at) {
				left = append(left, hazard)
			}
		}
		n.Hazards = left
		n.Cleared = true
	}
}
