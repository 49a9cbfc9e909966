package expr

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a planner takes a condition apart and puts it together elsewhere. It works on syntax trees, which
// can be bound again over another schema.

// Conjuncts returns the operands of a top-level AND in their order, or else the whole condition.
func (n *Node) Conjuncts() []*Node { return n.operands("and") }

func (n *Node) operands(connective string) []*Node {
	if n.form == formList && n.text == connective {
		return n.args
	}
	return []*Node{n}
}

// And returns the condition that all of some conditions hold, or nil if there is none.
func And(conditions []*Node) *Node { return listOf("and", conditions) }

func listOf(connective string, conditions []*Node) *Node {
	list := &Node{form: formList, text: connective}
	for _, c := range conditions {
		list.args = append(list.args, c.operands(connective)...)
		list.height = max(list.height, c.height+1)
	}
	switch len(list.args) {
	case 0:
		return nil
	case 1:
		return list.args[0]
	}
	return list
}

// Columns returns the columns of a schema that an expression names, in ascending order.
func (n *Node) Columns(schema vec.Schema) (columns []int) {
	for _, name := range n.freeNames() {
		if column, err := schema.Find(name); err == nil {
			columns = append(columns, column)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Renamed returns a row-wise expression with each of its columns, which a schema has, under the name that rename gives.
func (n *Node) Renamed(schema vec.Schema, rename func(column int) string) *Node {
	return n.withFreeNames(func(name string) string {
		if column, err := schema.Find(name); err == nil {
			return rename(column)
		}
		return name
	})
}

// Implied returns a weaker condition that an OR implies, made of those conjuncts of its operands that usable accepts. It
// is nil unless each operand has one. So `a = 1 and b = 2 or a = 3` implies `a = 1 or a = 3`.
func (n *Node) Implied(usable func(conjunct *Node) bool) *Node {
	var alternatives []*Node
	for _, operand := range n.operands("or") {
		kept := slices.DeleteFunc(slices.Clone(operand.Conjuncts()), func(c *Node) bool { return !usable(c) })
		if len(kept) == 0 {
			return nil
		}
		alternatives = append(alternatives, And(kept))
	}
	return listOf("or", alternatives)
}

// EquatesColumns reports whether a condition is `a = b` of two columns.
func (n *Node) EquatesColumns() bool {
	return n.form == formCompare && n.text == "=" && n.args[0].form == formColumn && n.args[1].form == formColumn
}

// AsksForNull reports whether a condition is `x is null`.
func (n *Node) AsksForNull() bool { return n.form == formIs && n.text == "null" && !n.negated }

// Selectivity guesses from a condition's form which part of the rows it keeps. Equal is the part that has any one value.
func (n *Node) Selectivity(equal float64) float64 {
	const unequal, narrow, unknown = 1.0 / 3, 0.1, 0.25
	kept := unknown
	switch {
	case n.form == formList && n.text == "and":
		kept = 1
		for _, arg := range n.args {
			kept *= arg.Selectivity(equal)
		}
	case n.form == formList && n.text == "or":
		kept = 0
		for _, arg := range n.args {
			kept += (1 - kept) * arg.Selectivity(equal)
		}
	case n.form == formNot:
		kept = 1 - n.args[0].Selectivity(equal)
	case n.form == formCompare && n.text == "=":
		kept = equal
	case n.form == formCompare && n.text == "<>":
		kept = 1 - equal
	case n.form == formCompare:
		kept = unequal
	case n.form == formIn:
		kept = min(equal*float64(len(n.args)-1), 1-narrow)
	case n.form == formLike, n.form == formIs && n.text == "null":
		kept = narrow
	}
	if n.negated {
		return 1 - kept
	}
	return kept
}
