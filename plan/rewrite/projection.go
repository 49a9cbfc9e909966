package rewrite

import "github.com/reprise-flow/reprise/plan"

// usualWidth is the columns of a table that is large by its rows alone. A wider one is large with fewer.
const usualWidth = 10

// Projection lets the stored results of large tables, and of all that is made from them, hold only the columns that are
// needed below. Lowering works out which those are, since it takes the final steps.
func Projection(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after := before.Clone()
		for i, rows := range before.Estimate().Rows {
			width := usualWidth
			for _, out := range before.Nodes[i].Outputs {
				width = max(width, len(out.Schema))
			}
			after.Nodes[i].Projected = rows*float64(width) >= large*usualWidth
		}
		return after
	}
}
