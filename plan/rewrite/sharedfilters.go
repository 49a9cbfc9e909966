package rewrite

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/plan"
)

// SharedFilters finds the large tables that several filters read, and nothing else. If together they keep few values of some
// column, one more filter tests that for all of them. Unlike theirs, it is the table's only reader, so PushFilters can move it.
func SharedFilters(large float64) plan.Rewrite {
	return func(l plan.Logical) plan.Logical {
		estimates, readers := l.Estimate(), l.Readers()
		largest := largestInputs(l, estimates)
		var choices [][]int
		for i, n := range l.Nodes {
			if !(largest[i] >= large) || len(readers[i]) < 2 || n.Copies == nil || len(n.Outputs) != 1 || n.Visible || n.IsVolatile() {
				continue
			}
			choice := []int{i}
			for column := range n.Outputs[0].Schema {
				either := testedByAll(l, readers[i], column)
				if either == nil {
					continue
				}
				conjuncts := l.Nodes[readers[i][0]].Binder.Conjuncts(n.Outputs[0].Schema, either)
				if estimates.Kept(plan.Edge{Node: i}, conjuncts) <= mostSelective {
					choice = append(choice, column)
				}
			}
			if len(choice) > 1 {
				choices = append(choices, choice)
			}
		}
		return move(l, sharedFiltersRule, choices)
	}
}

// testedByAll returns the condition that one of some filters could keep a column's value. It is nil unless each tests it.
func testedByAll(l plan.Logical, filters []int, column int) *expr.Node {
	var alternatives []*expr.Node
	for _, filter := range filters {
		n := l.Nodes[filter]
		var own []*expr.Node
		for _, c := range n.Conjuncts {
			if c.Movable && slices.Equal(c.Columns, []int{column}) {
				own = append(own, c.Tree)
			}
		}
		if own == nil || !n.RowWise || n.IsVolatile() {
			return nil
		}
		if all := expr.And(own); !slices.ContainsFunc(alternatives, all.Equal) {
			alternatives = append(alternatives, all)
		}
	}
	return expr.Or(alternatives)
}

// shareFilters takes choices of a node and some of its columns.
func shareFilters(e *plan.Editor, choices [][]int) {
	readers := e.Readers()
	for _, c := range choices {
		table, filters := plan.Edge{Node: c[0]}, readers[c[0]]
		var conjuncts []*expr.Node
		for _, column := range c[1:] {
			conjuncts = append(conjuncts, testedByAll(e.Logical, filters, column))
		}
		name := e.Nodes[table.Node].Name
		n := e.Nodes[filters[0]]
		n.Phase = "for_all_on_" + name
		n.Inner, n.Visible = true, false
		n.Part = "the rows of " + name + " that its filters can use"
		n.Note = "it tests what all filters on " + name + " have in common"
		shared := e.Add(e.Doing(n, filtering(conjuncts), table))
		for _, filter := range filters {
			e.Rewire(filter, 0, shared)
		}
	}
}
