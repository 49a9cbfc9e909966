package lower

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// group gives a row for each combination of some keys, with some expressions over aggregates.
func (l *Lowerer) group(t table, keys []*column, calls []assignment) table {
	t, calls = l.withSubqueries(t, calls)
	if len(keys)+len(calls) == 0 {
		calls = []assignment{{Column: l.columns.New(), Value: expr.Fill("count(*)")}}
	}
	out, names, taken := t.only(keys), t.distinctNames(keys), namer{}
	for _, name := range names {
		taken.take(name)
	}
	out.operator = l.add("aggregate", settings{{Name: "group_by", Value: names}, {Name: "columns", Value: computed(t, out, taken, calls)}}, t.operator)
	return out
}

// counts are the aggregates that give 0, and not null, for no rows.
var counts = []string{"count", "count_star", "approx_count_distinct", "regr_count"}

// withEmptyGroups joins the groups of a domain to a table, whose rows without a group get the totals of no rows.
func (l *Lowerer) withEmptyGroups(t, groups table, calls []assignment, d *domain) table {
	var zeros []assignment
	for _, c := range calls {
		if slices.Contains(counts, c.Value.Function()) {
			zeros = append(zeros, assignment{Column: c.Column, Value: expr.Fill("coalesce($a, 0)", c.Column.Read(0))})
		}
	}
	// A subquery that is lowered twice must give its second values.
	known := t.from(t.operator)
	for _, c := range calls {
		delete(known.names, c.Column)
	}
	return l.derive(l.join("left", known, groups, nil, d.columns), zeros...)
}

func (l *Lowerer) aggregate(a *algebra.Aggregate, in table, d *domain) table {
	in, calls := l.withSubqueries(l.derive(in, a.Keys...), a.Calls)
	var keys []*column
	for _, key := range a.Keys {
		keys = append(keys, key.Column)
	}
	if len(a.Sets) > 1 {
		in, calls = l.condensed(l.keysApart(in, keys), slices.Concat(d.carried(), keys), calls)
	}
	var parts []table
	for _, set := range a.Sets {
		by := slices.Clone(d.carried())
		for _, key := range set {
			by = append(by, keys[key])
		}
		part := l.group(in, by, calls)
		if len(set) == 0 && d != nil {
			part = l.withEmptyGroups(d.only(d.columns), part, a.Calls, d)
		}
		parts = append(parts, l.derive(part, groupings(a, set)...))
	}
	columns := slices.Concat(d.carried(), keys)
	for _, c := range calls {
		columns = append(columns, c.Column)
	}
	for _, g := range a.Groupings {
		columns = append(columns, g.Column)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	if len(columns) == 0 {
		columns = append(columns, l.columns.New())
		parts[0] = l.derive(parts[0], assignment{Column: columns[0], Value: expr.Fill("true")})
	}
	return l.stacked(parts, columns)
}

// keysApart gives each key a column of its own, since a set may have one of two equal keys and lack the other.
func (l *Lowerer) keysApart(t table, keys []*column) table {
	var copies settings
	out, taken := t.from(t.operator), namerOf(t.operator.Schema)
	for i, key := range keys {
		if name := t.names[key]; slices.Contains(t.namesOf(keys[:i]), name) {
			out.names[key] = taken.take(name)
			copies = append(copies, algebra.Entry{Name: out.names[key], Value: expr.ColumnNamed(name, 0)})
		}
	}
	if copies != nil {
		out.operator = l.add("derive", settings{{Name: "columns", Value: copies}}, t.operator)
	}
	return out
}

func groupings(a *algebra.Aggregate, set []int) (all []assignment) {
	for _, g := range a.Groupings {
		bits := int64(0)
		for _, key := range g.Keys {
			bits = bits<<1 | int64(vec.Bit(!slices.Contains(set, key)))
		}
		all = append(all, assignment{Column: g.Column, Value: expr.IntOf(bits)})
	}
	return all
}

// merges says how the result of an aggregate follows from its results for some parts of the rows.
var merges = map[string]string{"count": "coalesce(sum($a), 0)", "sum": "sum($a)", "min": "min($a)", "max": "max($a)"}

// condensed groups a table by all keys of some grouping sets, if each set can be computed exactly from those groups. It returns
// the table and the calls to compute the sets from.
func (l *Lowerer) condensed(t table, keys []*column, calls []assignment) (table, []assignment) {
	var partial, merged []assignment
	part := func(call *expr.Node) *expr.Node {
		partial = append(partial, assignment{Column: l.columns.New(), Value: call})
		return partial[len(partial)-1].Column.Read(call.At())
	}
	for _, c := range calls {
		function, takes := c.Value.Function(), vec.Type{}
		if args := c.Value.Args(); len(args) == 1 {
			takes = l.typeOf(t, args[0])
		}
		switch merge, ok := merges[function]; {
		case c.Value.IsDistinct(), function == "sum" && takes == vec.Double:
			return t, calls
		case ok:
			c.Value = expr.Fill(merge, part(c.Value))
		case function == "avg" && takes == vec.Int:
			// In 38 digits a sum cannot overflow, as a mean does not.
			arg := c.Value.Args()[0]
			long := c.Value.Calling("sum").Map(func(n *expr.Node) *expr.Node {
				if n == arg {
					return expr.CastOf(n, vec.Decimal(vec.MaxDigits, 0))
				}
				return n
			})
			c.Value = expr.Fill("sum($a) / sum($b)", part(long), part(c.Value.Calling("count")))
		default:
			return t, calls
		}
		merged = append(merged, c)
	}
	return l.group(t, keys, partial), merged
}

// stacked puts some tables one after another. A column is null for the rows of those that lack it.
func (l *Lowerer) stacked(parts []table, columns []*column) table {
	fieldOf := func(c *column) vec.Field {
		return parts[slices.IndexFunc(parts, func(t table) bool { return t.has(c) })].field(c)
	}
	out, taken := tableOf(algebra.Table{}, nil), namer{}
	for _, c := range columns {
		out.names[c] = taken.take(fieldOf(c).Name)
	}
	var inputs []*algebra.Operator
	for _, part := range parts {
		own := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return !part.has(c) })
		if len(own) == 0 {
			part = l.derive(part, assignment{Column: columns[0], Value: expr.CastOf(expr.Fill("null"), fieldOf(columns[0]).Type)})
			own = columns[:1]
		}
		inputs = append(inputs, l.arranged(part, own, out.namesOf(own)).operator)
	}
	out.operator = l.add("union", nil, inputs...)
	return out
}
