package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/plan"
)

// SkipOrder spares a window the work of restoring its input's order, if nothing below can see that order.
func SkipOrder(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after := before.Clone()
		readers := before.Readers()
		rows := before.Estimate().Rows
		// seen marks the nodes whose order can make a difference to the user.
		seen := make([]bool, len(before.Nodes))
		for i, n := range slices.Backward(before.Nodes) {
			seen[i] = n.Visible || slices.ContainsFunc(readers[i], func(reader int) bool {
				return !before.Nodes[reader].IgnoresOrder && (!before.Nodes[reader].RowWise || seen[reader])
			})
			after.Nodes[i].Hints.SkipOrder = n.CanSkipOrder && !seen[i] && rows[i] >= large
		}
		return after
	}
}
