package expr

import "slices"

// Ordering is two values of one type, of which the first is at most the second wherever some condition is true.
type Ordering struct {
	Lesser, Greater *Bound
	// Tested has the operands of the condition's top-level AND, up to the one that implies the ordering. A row for which
	// it does not hold is tested against no others.
	Tested []*Bound
}

// Orderings returns those that the comparisons at the top of a condition imply, between values that both read columns. An
// equality gives two, and those come first. The condition must have been bound in the scope without a problem.
func Orderings(condition *Node, s Scope) []Ordering {
	conjuncts := []*Node{condition}
	if condition.form == formList && condition.text == "and" {
		conjuncts = condition.args
	}
	var equalities, others []Ordering
	var tested []*Bound
	for _, n := range conjuncts {
		bound, err := BindCondition(n, s)
		if err != nil {
			// It holds a constant that fails, and so the whole condition never comes this far.
			break
		}
		tested = append(tested, bound)
		between := func(lesser, greater int) []Ordering { return ordering(n.args[lesser], n.args[greater], tested, s) }
		switch {
		case n.negated:
		case n.form == formBetween:
			others = slices.Concat(others, between(1, 0), between(0, 2))
		case n.form != formCompare:
		case relations[n.text] == equal:
			equalities = slices.Concat(equalities, between(0, 1), between(1, 0))
		case relations[n.text]&greater == 0:
			others = append(others, between(0, 1)...)
		case relations[n.text]&less == 0:
			others = append(others, between(1, 0)...)
		}
	}
	return append(equalities, others...)
}

// ordering returns that of two operands, or none if the order of their values need not be that of the comparison.
func ordering(lesser, greater *Node, tested []*Bound, s Scope) []Ordering {
	b := binder{Scope: s}
	x, y := b.bind(lesser), b.bind(greater)
	if x == nil || y == nil || x.isSingle() || y.isSingle() {
		return nil
	}
	common, err := comparedAs(x, y)
	if err != nil || common.Nested() {
		return nil
	}
	o := Ordering{newBound(convert(x, common)), newBound(convert(y, common)), tested}
	for _, operand := range []*Bound{o.Lesser, o.Greater} {
		if !operand.StandsAlone() {
			return nil
		}
	}
	return []Ordering{o}
}
