package lower

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// This file holds the question whether a subquery has a row that matches.

// membership returns the subquery of a condition that is just [NOT] EXISTS or [NOT] IN, and else nil.
func membership(condition *expr.Node) (test *expr.Node, negated bool) {
	for condition.Negated() != nil {
		condition, negated = condition.Negated(), !negated
	}
	if s := algebra.SubqueryOf(condition); s == nil || s.Use != expr.Exists && s.Use != expr.Any {
		return nil, false
	}
	return condition, negated
}

// semiJoin keeps the rows that have a match in a subquery, or that have none. It may return a condition that is left to test.
func (l *Lowerer) semiJoin(t table, test *expr.Node, negated bool) (_ table, rest *expr.Node) {
	t, operands := l.operands(t, test)
	s, kind := algebra.SubqueryOf(test), "semi"
	if negated {
		kind = "anti"
	}
	if negated && s.Use == expr.Any {
		rest = expr.Fill("not $a", l.meetsNull(operands, s))
	}
	m := l.matching(t, s.Relation, comparisons(operands, s))
	return l.join(kind, t, m.rows, m.conditions, m.shared), rest
}

// match says when a row of a subquery belongs to a row around it.
type match struct {
	rows       table
	conditions []*expr.Node
	shared     []*column
}

// matching lowers a subquery whose rows matter only by whether one passes some conditions.
func (l *Lowerer) matching(t table, r *relation, conditions []*expr.Node) (m match) {
	if leaves, pulled, ok := pullUp(r, conditions); ok {
		var own []*expr.Node
		m.conditions, own = divide(pulled, func(c *expr.Node) bool { return isCorrelated(c, r) })
		m.rows = l.joinAll(leaves, own, nil)
		return m
	}
	d := l.domainOf(t, r.Free)
	outside, own := divide(conditions, func(c *expr.Node) bool { return isCorrelated(c, r) })
	return match{l.filter(l.lower(r, d), own...), outside, d.carried()}
}

func isCorrelated(condition *expr.Node, r *relation) bool {
	return slices.ContainsFunc(algebra.Reads(condition), func(c *column) bool { return !r.Defines(c) })
}

// pullUp takes a subquery apart if it is correlated by its WHERE alone, so that it needs no domain.
func pullUp(r *relation, conditions []*expr.Node) (leaves []*relation, pulled []*expr.Node, ok bool) {
	if len(r.Free) == 0 {
		return nil, nil, false
	}
	inner, pulled := r, slices.Clone(conditions)
	for {
		var assigned []assignment
		if p, ok := inner.Operation.(*algebra.Project); ok {
			assigned = p.Assignments
		} else if o, ok := inner.Operation.(*algebra.Order); !ok || o.Limit == 0 || o.Offset > 0 || o.Limit > 0 && conditions != nil {
			break
		}
		for i, c := range pulled {
			pulled[i] = substituted(c, assigned)
		}
		inner = inner.Inputs[0]
	}
	leaves, own := flatten(inner)
	pulled = append(own, pulled...)
	return leaves, pulled, !slices.ContainsFunc(leaves, func(leaf *relation) bool { return len(leaf.Free) > 0 }) &&
		!slices.ContainsFunc(pulled, func(c *expr.Node) bool { return isCorrelated(c, r) && algebra.HasSubquery(c) })
}

// mark returns the condition that a subquery has a row that passes some conditions.
func (l *Lowerer) mark(t table, r *relation, conditions []*expr.Node) (table, *expr.Node) {
	marker := l.columns.New()
	joined := l.withMarker(t, r, l.matching(t, r, conditions), marker)
	// The subquery's own columns are forgotten, since it may be lowered again.
	out := t.from(joined.operator)
	out.names[marker] = joined.names[marker]
	return out, expr.Fill("coalesce($a, false)", marker.Read(0))
}

// withMarker adds a column that is true for the rows that have a match.
func (l *Lowerer) withMarker(t table, r *relation, m match, marker *column) table {
	var outer, inner []*expr.Node
	for _, c := range m.conditions {
		// In a wider type, two distinct values might both match.
		if a, b, ok := l.equated(c, t, m.rows); ok && l.typeOf(t, a) == l.typeOf(m.rows, b) {
			outer, inner = append(outer, a), append(inner, b)
		}
	}
	if len(inner) < len(m.conditions) {
		reads := slices.DeleteFunc(algebra.Reads(m.conditions...), r.Defines)
		d := l.domainOf(t, algebra.Sorted(append(reads, m.shared...)))
		matched := l.join("semi", d.table, m.rows, m.conditions, m.shared)
		return l.join("left", t, l.derive(matched, assignment{Column: marker, Value: expr.Fill("true")}), nil, d.columns)
	}
	rows, keys := l.stored(m.rows, inner...)
	groups := l.group(rows, slices.Concat(m.shared, keys), []assignment{{Column: marker, Value: expr.Fill("count(*) > 0")}})
	if len(keys)+len(m.shared) == 0 {
		return l.join("inner", t, groups, nil, nil)
	}
	for i, key := range keys {
		outer[i] = expr.Fill("$a = $b", outer[i], key.Read(0))
	}
	return l.join("left", t, groups, outer, m.shared)
}
