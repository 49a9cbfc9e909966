package rewrite

import "github.com/reprise-flow/reprise/plan"

// RangeJoin has a join without keys index its table by the comparisons in its condition, equalities first. It is left to try
// every pair only if the pairs are known to be few.
func RangeJoin(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after, rows := before.Clone(), before.Estimate().Rows
		for i, n := range before.Nodes {
			if n.CanUseRanges {
				few := rows[n.Inputs[0].Node]*rows[n.Inputs[1].Node] < large
				after.Nodes[i].Hints.UseRanges = !few
			}
		}
		return after
	}
}
