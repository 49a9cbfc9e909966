package lower

import (
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// This file holds a join of two tables.

// join pairs the rows for which some conditions without subqueries are true. Both sides have the shared columns, which must
// agree, nulls too.
func (l *Lowerer) join(kind string, left, right table, conditions []*expr.Node, shared []*column) table {
	var keys [2][]*expr.Node
	for _, c := range shared {
		key := c.Read(l.at)
		if !left.isFilled(c) && !right.isFilled(c) {
			key = withEqualNulls(key)
		}
		keys[0], keys[1] = append(keys[0], key), append(keys[1], key)
	}
	var rest []*expr.Node
	for _, c := range conditions {
		if a, b, ok := l.equated(c, left, right); ok {
			keys[0], keys[1] = append(keys[0], a), append(keys[1], b)
		} else {
			rest = append(rest, c)
		}
	}
	left, leftKeys := l.stored(left, keys[0]...)
	right, rightKeys := l.stored(right, keys[1]...)
	right = l.apart(right, left)

	pair := left.from(nil)
	for c, name := range right.names {
		if !pair.has(c) {
			pair.names[c] = name
		}
	}
	var s settings
	var pairs []settings
	for i := range leftKeys {
		pairs = append(pairs, settings{{Name: left.names[leftKeys[i]], Value: right.names[rightKeys[i]]}})
	}
	switch {
	case rest != nil:
		s = settings{{Name: "where", Value: pair.spell(expr.And(rest))}}
	case pairs == nil && kind == "inner":
		kind = "cross"
	case pairs == nil:
		s = settings{{Name: "where", Value: expr.Fill("true")}}
	}
	pair.operator = l.add("join", append(s, settings{{Name: "keys", Value: pairs}, {Name: "kind", Value: kind}}...), left.operator, right.operator)

	switch kind {
	case "semi", "anti":
		return left.from(pair.operator)
	case "full":
		clear(pair.facts)
		return l.fromEitherSide(pair, right, shared)
	case "inner", "cross":
		maps.Copy(pair.facts, right.facts)
		pair.note(conditions)
	}
	return pair
}

// equated returns the two sides of a condition that can be a key.
func (l *Lowerer) equated(condition *expr.Node, left, right table) (a, b *expr.Node, ok bool) {
	if condition.Comparison() != "=" && !condition.IsNotDistinctFrom() || condition.Volatile() != "" || algebra.HasSubquery(condition) {
		return nil, nil, false
	}
	a, b = condition.Args()[0], condition.Args()[1]
	if !left.covers(a) || !right.covers(b) {
		a, b = b, a
	}
	if !left.covers(a) || !right.covers(b) {
		return nil, nil, false
	}
	typeA, typeB := l.typeOf(left, a), l.typeOf(right, b)
	_, ok = expr.CommonType(typeA, typeB)
	if condition.IsNotDistinctFrom() {
		a, b = withEqualNulls(a), withEqualNulls(b)
	}
	return a, b, ok && typeA.Known()
}

// withEqualNulls returns a key that also matches where it is null on both sides, as a struct's field does.
func withEqualNulls(key *expr.Node) *expr.Node { return expr.Fill("{'key': $a}", key) }

// apart renames those of a table's columns whose names another has too.
func (l *Lowerer) apart(t, other table) table {
	theirs, taken := other.operator.Schema.Finder(), namerOf(other.operator.Schema, t.operator.Schema)
	var renamed settings
	names := map[string]string{}
	for _, f := range t.operator.Schema {
		names[f.Name] = f.Name
		if theirs.Index(f.Name) >= 0 {
			names[f.Name] = taken.take(f.Name)
			renamed = append(renamed, algebra.Entry{Name: f.Name, Value: names[f.Name]})
		}
	}
	if renamed == nil {
		return t
	}
	out := t.from(l.add("select", settings{{Name: "rename", Value: renamed}}, t.operator))
	for c, name := range t.names {
		out.names[c] = names[name]
	}
	return out
}

// fromEitherSide gives the shared columns of a full join their values in the rows that come from the right alone too.
func (l *Lowerer) fromEitherSide(pair, right table, shared []*column) table {
	var either []assignment
	for _, c := range shared {
		other := l.columns.New()
		pair.names[other] = right.names[c]
		either = append(either, assignment{Column: c, Value: expr.CallOf("coalesce", c.Read(0), other.Read(0))})
	}
	return l.derive(pair, either...)
}

// sharedBy returns the columns of a domain if both tables carry it.
func sharedBy(d *domain, a, b table) []*column {
	if !a.hasAll(d.carried()) || !b.hasAll(d.carried()) {
		return nil
	}
	return d.carried()
}

// isLateral reports whether a join's right input reads its left.
func isLateral(r *relation) bool { return slices.ContainsFunc(r.Inputs[1].Free, r.Inputs[0].Defines) }

// fixedJoin lowers a join whose sides cannot change places with other tables, and then applies some further conditions.
func (l *Lowerer) fixedJoin(r *relation, j *algebra.Join, where []*expr.Node, d *domain) table {
	if needsNumbers(j.Kind) {
		return l.restrict(l.numberedJoin(r, j), where)
	}
	var early []*expr.Node
	if j.Kind != "full" {
		early, where = divide(where, func(c *expr.Node) bool { return readsOnly(c, r.Inputs[0], r) })
	}
	left := l.where(r.Inputs[0], early, d)
	on := conjunctsOf(j.On)
	var right table
	switch {
	case j.Kind == "inner" && isLateral(r) && isRowWise(r.Inputs[1]):
		return l.restrict(l.lower(r.Inputs[1], &domain{left, r.Inputs[1].Free}), slices.Concat(on, where))
	case isLateral(r):
		d = l.domainOf(left, r.Inputs[1].Free)
		right = l.lower(r.Inputs[1], d)
	case j.Kind == "full":
		right = l.lower(r.Inputs[1], d)
	case j.Kind == "asof" || j.Kind == "asof_left" || d != nil:
		right = l.alone(r.Inputs[1], d)
	default:
		early, on = divide(on, func(c *expr.Node) bool { return readsOnly(c, r.Inputs[1], r) })
		right = l.where(r.Inputs[1], early, nil)
		right = l.filter(right, l.carriedOver(left, right, on)...)
	}
	if j.Kind == "inner" {
		early, on = divide(on, algebra.HasSubquery)
		where = append(early, where...)
	}
	for i, c := range on {
		on[i] = c.Rewrite(func(n *expr.Node) (value *expr.Node) {
			switch {
			case algebra.SubqueryOf(n) == nil:
			case left.hasAll(algebra.Reads(n)):
				left, value = l.withSubquery(left, n)
			case right.hasAll(algebra.Reads(n)):
				right, value = l.withSubquery(right, n)
			default:
				algebra.Failf(n.At(), "a subquery that reads both sides of a %s join is not supported", j.Kind)
			}
			return value
		})
	}
	return l.restrict(l.join(j.Kind, left, right, on, sharedBy(d, left, right)), where)
}

// carriedOver returns what the left's comparisons with constants imply for the right's keys. The right rows that fail those
// could have no match.
func (l *Lowerer) carriedOver(left, right table, on []*expr.Node) (implied []*expr.Node) {
	for _, condition := range on {
		a, b, ok := l.equated(condition, left, right)
		if !ok || algebra.ColumnOf(a) == nil || algebra.ColumnOf(b) == nil || l.typeOf(left, a) != l.typeOf(right, b) || !l.typeOf(left, a).EqualMeansSame() {
			continue
		}
		for _, known := range left.facts[algebra.ColumnOf(a)] {
			implied = append(implied, substituted(known, []assignment{{Column: algebra.ColumnOf(a), Value: b}}))
		}
	}
	return implied
}

// readsOnly reports whether a condition may be tested on one input of a relation.
func readsOnly(condition *expr.Node, input, of *relation) bool {
	reads := algebra.Reads(condition)
	return slices.ContainsFunc(reads, input.Defines) && !staysLate(condition) &&
		!slices.ContainsFunc(reads, func(c *column) bool { return of.Defines(c) && !input.Defines(c) })
}

// staysLate reports whether an expression must see only the rows that all joins have left. A subquery that stands for one
// value could have several for the others.
func staysLate(n *expr.Node) bool {
	return isRandom(n) || n.Find(func(n *expr.Node) bool {
		s := algebra.SubqueryOf(n)
		return s != nil && s.Use == expr.Scalar && len(s.Relation.Free) > 0 && !isOneTotal(s.Relation)
	}) != nil
}

// isRandom reports whether an expression may give two rows with the same values different results.
func isRandom(n *expr.Node) bool {
	return n.Find(func(n *expr.Node) bool { return n.Function() == "random" }) != nil
}

// isRowWise reports whether a relation makes its rows from a single one, without looking at any other.
func isRowWise(r *relation) bool {
	switch o := r.Operation.(type) {
	case *algebra.Count:
		return o.Rows == 1 && !o.Column.Used
	case *algebra.Project, *algebra.Unnest, *algebra.Series:
		return isRowWise(r.Inputs[0])
	}
	return false
}

// divide returns the conditions for which a test is true, and the others.
func divide(conditions []*expr.Node, test func(*expr.Node) bool) (passed, others []*expr.Node) {
	for _, c := range conditions {
		if test(c) {
			passed = append(passed, c)
		} else {
			others = append(others, c)
		}
	}
	return passed, others
}
