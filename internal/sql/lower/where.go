package lower

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// This file holds FROM with its WHERE: the tables of inner joins, and where each condition is tested. The joins follow
// the written order as far as they can without a cross product. Planning then orders them by cost.

// conjunctsOf takes a condition apart, which may be nil. What all operands of an OR have in common is a conjunct too.
func conjunctsOf(condition *expr.Node) (all []*expr.Node) {
	if condition == nil {
		return nil
	}
	for _, c := range condition.Conjuncts() {
		if c.Keyword() != "true" {
			all = append(all, factored(c)...)
		}
	}
	return all
}

func factored(condition *expr.Node) []*expr.Node {
	operands := condition.Disjuncts()
	common := slices.Clone(operands[0].Conjuncts())
	for _, operand := range operands[1:] {
		common = slices.DeleteFunc(common, func(c *expr.Node) bool { return !slices.ContainsFunc(operand.Conjuncts(), c.Equal) })
	}
	if len(operands) == 1 || len(common) == 0 || isRandom(condition) {
		return []*expr.Node{condition}
	}
	var rests []*expr.Node
	for _, operand := range operands {
		_, rest := divide(operand.Conjuncts(), func(c *expr.Node) bool { return slices.ContainsFunc(common, c.Equal) })
		if rest == nil {
			return common
		}
		rests = append(rests, expr.And(rest))
	}
	return append(common, expr.Or(rests))
}

// flatten returns the relations that meet in a tree of filters and inner joins, and all of its conditions.
func flatten(r *relation) (leaves []*relation, conditions []*expr.Node) {
	var own *expr.Node
	switch o := r.Operation.(type) {
	case *algebra.Filter:
		own = o.Where
	case *algebra.Join:
		if o.Kind != "inner" || isLateral(r) {
			return []*relation{r}, nil
		}
		own = o.On
	default:
		return []*relation{r}, nil
	}
	for _, in := range r.Inputs {
		moreLeaves, moreConditions := flatten(in)
		leaves, conditions = append(leaves, moreLeaves...), append(conditions, moreConditions...)
	}
	return leaves, append(conditions, conjunctsOf(own)...)
}

// where lowers a relation, and keeps the rows for which some further conditions are true.
func (l *Lowerer) where(r *relation, further []*expr.Node, d *domain) table {
	leaves, conditions := flatten(r)
	return l.joinAll(leaves, append(conditions, further...), d)
}

// block is some tables on their way to being joined, and the conditions that are not yet tested.
type block struct {
	*Lowerer
	tables     []table
	conditions []*expr.Node
}

func (l *Lowerer) joinAll(leaves []*relation, conditions []*expr.Node, d *domain) table {
	b := &block{Lowerer: l, conditions: conditions}
	for _, leaf := range leaves {
		b.tables = append(b.tables, b.leaf(leaf, d))
	}
	if !slices.ContainsFunc(b.tables, func(t table) bool { return t.hasAll(d.carried()) }) {
		b.tables = append(b.tables, d.table)
	}
	if len(b.tables) == 1 {
		return l.restrict(b.tables[0], b.conditions)
	}
	for i := range b.tables {
		b.prepare(i)
	}
	joined := b.tables[0]
	for b.tables = b.tables[1:]; len(b.tables) > 0; {
		next := b.takeNeighbour(joined, d)
		joined = l.join("inner", joined, next, b.takeConditions(joined, next), sharedBy(d, joined, next))
	}
	return l.restrict(joined, b.conditions)
}

// take removes the conditions for which a test is true, and returns them.
func (b *block) take(test func(*expr.Node) bool) (taken []*expr.Node) {
	taken, b.conditions = divide(b.conditions, test)
	return taken
}

func (b *block) leaf(r *relation, d *domain) table {
	j, ok := r.Operation.(*algebra.Join)
	if !ok {
		return b.alone(r, d)
	}
	if len(r.Free) == 0 {
		d = nil
	}
	defer func(before expr.Position) { b.at = before }(b.at)
	b.at = r.At
	return b.fixedJoin(r, j, b.take(func(c *expr.Node) bool {
		reads := algebra.Reads(c)
		return reads != nil && !staysLate(c) && !slices.ContainsFunc(reads, func(c *column) bool { return !r.Defines(c) })
	}), d)
}

// prepare does for one table all that needs no other: its own conditions, its subqueries and its keys.
func (b *block) prepare(i int) {
	t := b.tables[i]
	ownSubquery := func(n *expr.Node) bool {
		s := algebra.SubqueryOf(n)
		return s != nil && s.Use == expr.Scalar && t.covers(n) && !staysLate(n)
	}
	// A semi join is left for planning to place, unless it narrows the domain of a subquery.
	hasDomain := slices.ContainsFunc(b.conditions, func(c *expr.Node) bool { return c.Find(ownSubquery) != nil })
	t = b.restrict(t, b.take(func(c *expr.Node) bool {
		test, _ := membership(c)
		return t.covers(c) && !staysLate(c) && (test == nil || hasDomain)
	}))
	var keys []assignment
	for k, c := range b.conditions {
		c = c.Rewrite(func(n *expr.Node) (value *expr.Node) {
			if ownSubquery(n) {
				t, value = b.withSubquery(t, n)
			}
			return value
		})
		if c.Comparison() == "=" && !algebra.HasSubquery(c) && !isRandom(c) {
			c = c.Map(func(side *expr.Node) *expr.Node {
				if algebra.ColumnOf(side) != nil || !t.covers(side) {
					return side
				}
				keys = append(keys, assignment{Column: b.columns.New(), Value: side})
				return keys[len(keys)-1].Column.Read(side.At())
			})
		}
		b.conditions[k] = c
	}
	b.tables[i] = b.derive(t, keys...)
}

// takeNeighbour removes the first table that has a key in common with some joined ones or, failing that, any condition.
func (b *block) takeNeighbour(joined table, d *domain) table {
	at := slices.IndexFunc(b.tables, func(t table) bool {
		return sharedBy(d, joined, t) != nil || slices.ContainsFunc(b.conditions, func(c *expr.Node) bool {
			_, _, ok := b.equated(c, joined, t)
			return ok
		})
	})
	if at < 0 {
		at = max(0, slices.IndexFunc(b.tables, func(t table) bool {
			return slices.ContainsFunc(b.conditions, func(c *expr.Node) bool { return connects(c, joined, t) })
		}))
	}
	t := b.tables[at]
	b.tables = slices.Delete(b.tables, at, at+1)
	return t
}

// connects reports whether a join of two tables can test a condition.
func connects(condition *expr.Node, a, b table) bool {
	reads := algebra.Reads(condition)
	return reads != nil && !algebra.HasSubquery(condition) && !isRandom(condition) &&
		!slices.ContainsFunc(reads, func(c *column) bool { return !a.has(c) && !b.has(c) })
}

// takeConditions removes those that a join of two tables is to test. If it has keys, any that may fail are left for after
// the last join, since they would hold this one in its place.
func (b *block) takeConditions(left, right table) []*expr.Node {
	keys := b.take(func(c *expr.Node) bool {
		_, _, ok := b.equated(c, left, right)
		return ok
	})
	return append(keys, b.take(func(c *expr.Node) bool {
		return connects(c, left, right) && (keys == nil || !b.mayFail(c, left, right))
	})...)
}

func (b *block) mayFail(condition *expr.Node, left, right table) bool {
	scope := b.host.Scope()
	spelled := condition.Rewrite(func(n *expr.Node) *expr.Node {
		c, side := algebra.ColumnOf(n), left
		if c == nil {
			return nil
		} else if !left.has(c) {
			side = right
		}
		f := side.field(c)
		f.Name = n.String()
		if scope.Schema.Index(f.Name) < 0 {
			scope.Schema = append(scope.Schema, f)
		}
		return expr.ColumnNamed(f.Name, 0)
	})
	bound, err := expr.BindCondition(spelled, scope)
	return err != nil || bound.CanFail()
}

// restrict keeps the rows for which some conditions are true. Those without subqueries come first.
func (l *Lowerer) restrict(t table, conditions []*expr.Node) table {
	conditions, plain := divide(conditions, algebra.HasSubquery)
	t = l.filter(t, plain...)
	var later []*expr.Node
	for _, c := range conditions {
		if test, negated := membership(c); test != nil {
			t, c = l.semiJoin(t, test, negated)
		}
		if c != nil {
			later = append(later, c)
		}
	}
	for i, c := range later {
		t, later[i] = l.withSubquery(t, c)
	}
	return l.filter(t, later...)
}
