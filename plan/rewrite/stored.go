package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
)

// StoredTable spares a join its build step, which would copy a large table, if that table is stored anyway. Any
// other table that is made from a large one is saved by what it holds, and so outlasts an edit of the join.
func StoredTable(large float64) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after, rows := before.Clone(), before.Estimate().Rows
		belowLarge := make([]bool, len(rows))
		for i, n := range before.Nodes {
			belowLarge[i] = rows[i] >= large || slices.ContainsFunc(n.Inputs, func(in plan.Edge) bool { return belowLarge[in.Node] })
			if n.Pairing == nil {
				continue
			}
			table := n.Inputs[ops.Right]
			if n.Hints.Mirror {
				table = n.Inputs[ops.Left]
			}
			hints := &after.Nodes[i].Hints
			hints.TableIsStored = rows[table.Node] >= large && before.Nodes[table.Node].IsStored(table.Output)
			hints.TableByInput = belowLarge[table.Node] && !hints.TableIsStored
		}
		return after
	}
}
