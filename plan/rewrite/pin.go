package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/plan"
)

// Pin keeps later rules from changing some operators' outputs. It is for those whose results are saved: to read one is
// better than any other way of computing what lies below it.
func Pin(operators []string) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		return move(l, pinRule, nodesWhere(l, func(_ int, n plan.Node) bool { return slices.Contains(operators, n.Name) }))
	}
}

func pin(e *plan.Editor, choices [][]int) {
	for _, c := range choices {
		e.Nodes[c[0]].Visible = true
	}
}
