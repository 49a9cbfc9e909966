package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
)

// This file holds how a filter below an outer join spares it the rows without a match, if it would drop all of those.

// narrowed returns what a join needs to do, if all that reads it is a condition on its output. That is its own Pairing
// unless the condition is never true where one side's columns are null.
func narrowed(l plan.Logical, n plan.Node, condition *expr.Node) *ops.Pairing {
	p := *n.Pairing
	if p.IsInner() || !p.GivesPairs() {
		return n.Pairing
	}
	var keeps [2]bool
	for side := range keeps {
		keeps[side] = p.KeepsUnmatched(side) && couldHoldWithout(n, 1-side, condition)
	}
	p.Kind = map[[2]bool]string{{false, false}: "inner", {true, false}: "left", {false, true}: "right", {true, true}: "full"}[keeps]
	if p.Kind == n.Pairing.Kind {
		return n.Pairing
	}
	if keeps[ops.Right] {
		return &p
	}
	// Every row now has a left side, which gives the keys that either side gave.
	left, right := l.Table(n.Inputs[ops.Left]).Schema, l.Table(n.Inputs[ops.Right]).Schema
	p.Origins = slices.Clone(p.Origins)
	for column, origin := range p.Origins {
		if origin[ops.Left] < len(left) {
			continue
		}
		key := p.Keys[origin[ops.Left]-len(left)]
		if !ops.Interchangeable(left[key[ops.Left]], right[key[ops.Right]]) {
			return n.Pairing
		}
		p.Origins[column] = [2]int{key[ops.Left], ops.Made}
	}
	return &p
}

// couldHoldWithout reports whether a condition could be true for a join's row that has nothing from one side.
func couldHoldWithout(n plan.Node, side int, condition *expr.Node) bool {
	extents := make([]vec.Extent, len(n.Pairing.Pair))
	for column, origin := range n.Pairing.Origins {
		extents[column].OnlyNulls = origin[1-side] == ops.Made
	}
	return !slices.ContainsFunc(n.Binder.Conjuncts(n.Pairing.Pair, condition), func(c ops.Conjunct) bool {
		return c.Bound != nil && !c.Bound.Could(extents)
	})
}

// asKind returns a join like another, with the same condition and another pairing.
func asKind(e *plan.Editor, n plan.Node, pairing ops.Pairing) plan.Node {
	var where []*expr.Node
	for _, c := range n.Conjuncts {
		where = append(where, c.Tree)
	}
	n.Note = "it runs with kind " + pairing.Kind + ", since a filter drops the other rows"
	return e.Doing(n, joining(pairing, where), n.Inputs...)
}
