package rewrite

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/join"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/plan"
)

// JoinKeys has a join match rows by hashing where its condition equates a column of each side, unless the pairs are known to be few.
func JoinKeys(large float64) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		rows := l.Estimate().Rows
		return move(l, keysRule, nodesWhere(l, func(_ int, n plan.Node) bool {
			if n.Pairing == nil || n.IsVolatile() {
				return false
			}
			few := rows[n.Inputs[ops.Left].Node]*rows[n.Inputs[ops.Right].Node] < large
			return !few && slices.ContainsFunc(n.Conjuncts, func(c ops.Conjunct) bool {
				_, ok := asKey(l, n, c)
				return ok
			})
		}))
	}
}

// asKey returns the columns of each side that a conjunct equates, if it can be a key.
func asKey(l plan.Logical, n plan.Node, c ops.Conjunct) (key [2]int, ok bool) {
	if !c.Movable || !c.Tree.EquatesColumns() || len(c.Columns) != 2 {
		return key, false
	}
	a, b := n.Pairing.Origins[c.Columns[0]], n.Pairing.Origins[c.Columns[1]]
	if a[ops.Left] == ops.Made {
		a, b = b, a
	}
	if a[ops.Right] != ops.Made || b[ops.Left] != ops.Made {
		return key, false
	}
	key = [2]int{a[ops.Left], b[ops.Right]}
	return key, ops.Interchangeable(l.Table(n.Inputs[ops.Left]).Schema[key[ops.Left]], l.Table(n.Inputs[ops.Right]).Schema[key[ops.Right]])
}

func makeKeys(e *plan.Editor, choices [][]int) {
	for _, choice := range choices {
		n := e.Nodes[choice[0]]
		pairing := *n.Pairing
		var where []*expr.Node
		for _, c := range n.Conjuncts {
			if key, ok := asKey(e.Logical, n, c); ok {
				pairing.Keys = append(slices.Clip(pairing.Keys), key)
			} else {
				where = append(where, c.Tree)
			}
		}
		n.Note = "equalities as keys"
		e.Nodes[choice[0]] = e.Doing(n, joining(pairing, where), n.Inputs...)
	}
}

func joining(pairing ops.Pairing, conjuncts []*expr.Node) plan.Work {
	if pairing.IsInner() {
		pairing.Kind = "inner"
	}
	where := expr.And(conjuncts)
	return plan.Work{
		Settings: join.Planned{Pairing: pairing, Where: where}, Where: where,
		Shape: fmt.Sprintf("%s join on %v of %v as %q", pairing.Kind, pairing.Keys, pairing.Origins, pairing.Pair.Names()),
	}
}
