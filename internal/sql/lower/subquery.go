package lower

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// This file holds subqueries whose values are needed: each is joined to the table around it, and leaves an expression over
// the new columns.

// withSubquery replaces every subquery in an expression.
func (l *Lowerer) withSubquery(t table, tree *expr.Node) (table, *expr.Node) {
	tree = tree.Rewrite(func(n *expr.Node) (value *expr.Node) {
		switch s := algebra.SubqueryOf(n); {
		case s == nil:
			return nil
		case s.Use == expr.Scalar:
			t, value = l.scalar(t, s.Result, n.At())
		case s.Use == expr.Array:
			t, value = l.total(t, s.Relation, expr.CallOf("list", s.Columns[0].Read(n.At())))
			value = expr.Fill("coalesce($a, [])", value)
		case s.Use == expr.Exists:
			t, value = l.mark(t, s.Relation, nil)
		default:
			t, value = l.quantified(t, n)
		}
		return value.Placed(n.At())
	})
	return t, tree
}

func (l *Lowerer) withSubqueries(t table, all []assignment) (table, []assignment) {
	all = slices.Clone(all)
	for i, a := range all {
		t, all[i].Value = l.withSubquery(t, a.Value)
	}
	return t, all
}

// ungrouped returns the operation of a relation that is an aggregate without GROUP BY, and else nil.
func ungrouped(r *relation) *algebra.Aggregate {
	if a, ok := r.Operation.(*algebra.Aggregate); ok && len(a.Keys) == 0 && len(a.Sets) == 1 {
		return a
	}
	return nil
}

// isOneTotal reports whether a relation is a SELECT of aggregates without GROUP BY or HAVING.
func isOneTotal(r *relation) bool {
	_, selects := r.Operation.(*algebra.Project)
	return selects && ungrouped(r.Inputs[0]) != nil
}

func (l *Lowerer) scalar(t table, query algebra.Result, at expr.Position) (table, *expr.Node) {
	r, value := query.Relation, query.Columns[0].Read(at)
	if isOneTotal(r) {
		if len(r.Free) == 0 {
			return l.join("inner", t, l.lower(r, nil), nil, nil), value
		}
		return l.withSubquery(l.withTotals(t, r.Inputs[0]), substituted(value, r.Operation.(*algebra.Project).Assignments))
	}
	const one = "case when count(*) > 1 then error('a subquery that stands for one value gave more than one row') else min($a) end"
	return l.total(t, r, expr.Fill(one, value))
}

// substituted returns an expression with the values of some columns in their places.
func substituted(tree *expr.Node, all []assignment) *expr.Node {
	return tree.Rewrite(func(n *expr.Node) *expr.Node {
		if at := slices.IndexFunc(all, func(a assignment) bool { return a.Column == algebra.ColumnOf(n) }); at >= 0 {
			return all[at].Value
		}
		return nil
	})
}

// total joins an expression over aggregates of a relation's rows. It must be null if there are none.
func (l *Lowerer) total(t table, r *relation, value *expr.Node) (table, *expr.Node) {
	c := l.columns.New()
	c.Label = "subquery"
	whole := &algebra.Aggregate{Sets: [][]int{nil}, Calls: []assignment{{Column: c, Value: value}}}
	return l.withTotals(t, algebra.New(r.At, whole, r)), c.Read(0)
}

// withTotals joins the one row of an aggregate without GROUP BY.
func (l *Lowerer) withTotals(t table, r *relation) table {
	d := l.domainOf(t, r.Free)
	if d == nil {
		return l.join("inner", t, l.lower(r, nil), nil, nil)
	}
	calls := ungrouped(r).Calls
	return l.withEmptyGroups(t, l.group(l.lower(r.Inputs[0], d), d.columns, calls), calls, d)
}

// quantified gives x IN (…), or another comparison with ANY. If it holds for no row, nulls make it null.
func (l *Lowerer) quantified(t table, n *expr.Node) (table, *expr.Node) {
	t, operands := l.operands(t, n)
	s := algebra.SubqueryOf(n)
	t, found := l.mark(t, s.Relation, comparisons(operands, s))
	t, unknown := l.withSubquery(t, l.meetsNull(operands, s))
	return t, expr.Fill("case when $a then true when $b then null else false end", found, unknown)
}

// operands returns what a subquery's rows are compared with, as columns or constants.
func (l *Lowerer) operands(t table, n *expr.Node) (table, []*expr.Node) {
	operands := slices.Clone(n.Args())
	for i, operand := range operands {
		t, operands[i] = l.withSubquery(t, operand)
		if isRandom(operands[i]) {
			var columns []*column
			t, columns = l.stored(t, operands[i])
			operands[i] = columns[0].Read(operand.At())
		}
	}
	return t, operands
}

func comparisons(operands []*expr.Node, s *algebra.Subquery) (all []*expr.Node) {
	for i, operand := range operands {
		all = append(all, expr.Fill("$a "+s.Comparison+" $b", operand, s.Columns[i].Read(operand.At())))
	}
	return all
}

// meetsNull returns the condition that comparing some operands with a subquery's rows gives null for one of those, given
// that it is true for none.
func (l *Lowerer) meetsNull(operands []*expr.Node, s *algebra.Subquery) *expr.Node {
	at := operands[0].At()
	if len(operands) > 1 {
		unknown := expr.Fill("($a) is null", expr.And(comparisons(operands, s)))
		rows := algebra.Result{Relation: algebra.New(at, &algebra.Filter{Where: unknown}, s.Relation)}
		return expr.Extend("subquery", &algebra.Subquery{Result: rows, Use: expr.Exists}, at)
	}
	// With a single column, a summary will do: 0 for no rows, 1 for values alone, and 2 if there is a null among them.
	filled, result := l.columns.New(), l.columns.New()
	calls := []assignment{{Column: filled, Value: expr.Fill("bool_and($a is not null)", s.Columns[0].Read(at))}}
	totals := algebra.New(at, &algebra.Aggregate{Sets: [][]int{nil}, Calls: calls}, s.Relation)
	summary := &algebra.Project{Assignments: []assignment{{Column: result, Value: expr.Fill("case when $a then 1 when not $a then 2 else 0 end", filled.Read(at))}}}
	rows := algebra.Result{Relation: algebra.New(at, summary, totals), Columns: []*column{result}}
	kind := expr.Extend("subquery", &algebra.Subquery{Result: rows, Use: expr.Scalar}, at)
	return expr.Fill("$a > case when $b is null then 0 else 1 end", kind, operands[0])
}
