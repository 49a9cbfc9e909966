package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
)

// This file holds when a filter passes a sort, a window, an aggregate or a distinct. Their results are saved, so each edit of
// a filter that has passed one computes it again. That must cost about what reading the whole result would have.

// mostSelective is the largest part of the rows that a conjunct may keep, if it is to pass a blocking operator.
const mostSelective = 0.1

// selectiveConjuncts returns the places of a filter's conjuncts that keep few rows. Those on the same columns, such as the two
// ends of a range, move together and so are judged together.
func selectiveConjuncts(n plan.Node, estimates *plan.Estimates) (places []int) {
	judged := make([]bool, len(n.Conjuncts))
	for first, c := range n.Conjuncts {
		if judged[first] || !c.Movable || !n.RowWise {
			continue
		}
		var together []ops.Conjunct
		var at []int
		for i, other := range n.Conjuncts {
			if other.Movable && slices.Equal(other.Columns, c.Columns) {
				together, at = append(together, other), append(at, i)
				judged[i] = true
			}
		}
		if estimates.Kept(n.Inputs[0], together) <= mostSelective {
			places = append(places, at...)
		}
	}
	return places
}

// worthPassing returns a choice for each blocking node whose result is large, and that has nothing costly above it.
func worthPassing(l plan.Logical, estimates *plan.Estimates, large float64) [][]int {
	costly := make([]bool, len(l.Nodes))
	return nodesWhere(l, func(i int, n plan.Node) bool {
		costly[i] = n.IsCostly() || slices.ContainsFunc(n.Inputs, func(in plan.Edge) bool { return costly[in.Node] })
		// A guess at the number of groups will not do, since many aggregates of large tables are tiny.
		return !costly[i] && (n.Sorts || n.Keys != nil) && estimates.Rows[i] >= large && (!n.Groups || estimates.CountedGroups(n) >= large)
	})
}

// dropsWholeGroups reports whether a condition on a blocking node's input leaves the node's other rows as they are. Of
// keys that are equal but not the same, as -0 and 0 are, it could drop just one.
func dropsWholeGroups(l plan.Logical, n plan.Node, c condition) bool {
	in := l.Table(n.Inputs[0]).Schema
	return n.Sorts || !slices.ContainsFunc(c.tree.Columns(in), func(column int) bool {
		return !slices.Contains(n.Keys, column) || !ops.Interchangeable(in[column], in[column])
	})
}
