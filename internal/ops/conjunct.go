package ops

import (
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Conjunct is one operand of the AND at the top of a filter's or a join's condition.
type Conjunct struct {
	Tree *expr.Node
	// Bound is nil if the conjunct cannot stand alone, as when it holds a failing constant that the rest rules out.
	Bound *expr.Bound
	// Columns are those that it names.
	Columns []int
	// Movable says that it may be tested earlier, and so on other rows, without changing the answer or whether the run fails.
	Movable bool
}

// Conjuncts takes apart a condition over a schema.
func (b *Binder) Conjuncts(schema vec.Schema, condition *expr.Node) (all []Conjunct) {
	safe := true // a later conjunct must not take rows away from one that could fail on them
	for _, tree := range condition.Conjuncts() {
		bound, err := expr.BindCondition(tree, b.scope(schema))
		safe = safe && err == nil && !bound.CanFail()
		movable := safe && bound.StandsAlone() && tree.Volatile() == "" && !tree.UsesZones()
		all = append(all, Conjunct{Tree: tree, Bound: bound, Columns: tree.Columns(schema), Movable: movable})
	}
	return all
}

// Param returns a parameter's value as it stands in a key.
func (b *Binder) Param(name string) string { return b.params[name].String() }
