package ops

import (
	"sync"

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
	// stretches has the results of Stretches, by the ends of the range. Every rewrite asks for them again.
	stretches *sync.Map
}

// Stretches cuts the range of the conjunct's only column into at most 64 equal stretches. It returns how many, and a bit for
// each in which the conjunct could hold.
func (c Conjunct) Stretches(whole *vec.Vector) (could uint64, count int) {
	const most = 64
	ends := [2]int64(whole.Ints)
	span := uint64(ends[1] - ends[0])
	width := span/most + 1
	count = int(span/width + 1)
	if known, ok := c.stretches.Load(ends); ok {
		return known.(uint64), count
	}
	stretch := &vec.Vector{Type: whole.Type, Len: 2, Ints: make([]int64, 2)}
	extents := make([]vec.Extent, c.Columns[0]+1)
	extents[c.Columns[0]].Bounds = stretch
	for i := range uint64(count) {
		stretch.Ints[0] = ends[0] + int64(i*width)
		stretch.Ints[1] = stretch.Ints[0] + int64(min(width-1, span-i*width))
		could |= uint64(vec.Bit(c.Bound.Could(extents))) << i
	}
	c.stretches.Store(ends, could)
	return could, count
}

// Conjuncts takes apart a condition over a schema.
func (b *Binder) Conjuncts(schema vec.Schema, condition *expr.Node) (all []Conjunct) {
	safe := true // a later conjunct must not take rows away from one that could fail on them
	for _, tree := range condition.Conjuncts() {
		bound, err := expr.BindCondition(tree, b.scope(schema))
		safe = safe && err == nil && !bound.CanFail()
		movable := safe && bound.StandsAlone() && tree.Volatile() == "" && !tree.UsesZones()
		all = append(all, Conjunct{Tree: tree, Bound: bound, Columns: tree.Columns(schema), Movable: movable, stretches: &sync.Map{}})
	}
	return all
}

// Param returns a parameter's value as it stands in a key.
func (b *Binder) Param(name string) string { return b.params[name].String() }
