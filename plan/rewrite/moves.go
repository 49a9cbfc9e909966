package rewrite

import (
	"github.com/reprise-flow/reprise/internal/ops/rowwise"
	"github.com/reprise-flow/reprise/plan"
)

// This file holds what the rules that change the graph have in common. Each first chooses, by estimates, and then edits,
// by its choices alone. So another machine can repeat the edits, and decide nothing again.

// The names of those rules in a plan.Move.
const (
	pinRule           = "pin"
	shareRule         = "share"
	rescanRule        = "rescan"
	hazardsRule       = "hazards"
	sharedFiltersRule = "shared filters"
	filtersRule       = "filters"
	keysRule          = "keys"
	orderRule         = "order"
)

var edits = map[string]func(e *plan.Editor, choices [][]int){
	pinRule: pin, shareRule: share, rescanRule: rescan, hazardsRule: clearHazards,
	sharedFiltersRule: shareFilters, filtersRule: pushFilters, keysRule: makeKeys, orderRule: orderJoins,
}

// Repeat returns the rewrite that makes the moves of another plan of the same workflow.
func Repeat(moves []plan.Move) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		for _, m := range moves {
			l = move(l, m.Rule, m.Choices)
		}
		return l
	}
}

func move(l plan.Logical, rule string, choices [][]int) plan.Logical {
	edit, known := edits[rule]
	if !known || len(choices) == 0 { // after a rule of another version, the plans' digests differ
		return l
	}
	e := l.Edit()
	edit(e, choices)
	return e.Done(plan.Move{Rule: rule, Choices: choices})
}

// nodesWhere returns a choice for each node that is wanted, which is its number.
func nodesWhere(l plan.Logical, wanted func(i int, n plan.Node) bool) (choices [][]int) {
	for i, n := range l.Nodes {
		if wanted(i, n) {
			choices = append(choices, []int{i})
		}
	}
	return choices
}

// idle returns a node that stands in for another, whose work is done elsewhere, and only passes an input on. So each
// operator keeps a step, with a status and a reason.
func idle(e *plan.Editor, n plan.Node, input plan.Edge, note string) plan.Node {
	n.Note = note
	return e.Doing(n, plan.Work{Settings: rowwise.Unchanged{}, Shape: "unchanged"}, input)
}

func isIdle(n plan.Node) bool { return n.Settings == rowwise.Unchanged{} }

// passedOn is the Part of an idle node that no longer stands where its operator does.
const passedOn = "the rows of another operator"
