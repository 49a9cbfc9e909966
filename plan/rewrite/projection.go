package rewrite

import "github.com/reprise-flow/reprise/plan"

// Projection lets the stored results of large tables, and of all that is made from them, hold only the columns that are
// needed below. Lowering works out which those are, since it takes the final steps.
func Projection(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after := before.Clone()
		for i, rows := range before.Estimate().Rows {
			after.Nodes[i].Projected = rows >= large
		}
		return after
	}
}
