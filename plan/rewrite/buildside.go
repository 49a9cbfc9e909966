package rewrite

import "github.com/reprise-flow/reprise/plan"

// mirrorRatio is how many times larger a join's right input must seem than its left. Estimates are rough, and a user may
// have chosen the sides knowing better.
const mirrorRatio = 2

// BuildSide makes a join's left input its table, if the right one is large and far larger than that.
func BuildSide(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after, rows := before.Clone(), before.Estimate().Rows
		for i, n := range before.Nodes {
			if n.CanMirror {
				left, right := rows[n.Inputs[0].Node], rows[n.Inputs[1].Node]
				after.Nodes[i].Hints.Mirror = right >= large && right > mirrorRatio*left
			}
		}
		return after
	}
}
