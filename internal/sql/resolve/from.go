package resolve

import (
	"errors"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/lower"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// table resolves something in FROM.
func (r *resolver) table(t syntax.Table, outer *scope) (*relation, []field) {
	switch t := t.(type) {
	case *syntax.Named:
		return r.named(t, outer)
	case *syntax.Function:
		return r.function(t, outer)
	case *syntax.Aliased:
		return r.aliased(t, outer)
	case *syntax.Join:
		return r.join(t, outer)
	case *syntax.Describe:
		return r.describe(t, outer)
	case *syntax.Sample:
		rows, fields := r.table(t.Input, outer)
		return algebra.New(t.At, r.sample(t), rows), fields
	case *syntax.Pivot:
		return r.pivot(t, outer)
	case *syntax.Unpivot:
		return r.unpivot(t, outer)
	}
	q := t.(*syntax.Query)
	result := r.query(q, outer)
	return result.Relation, fieldsOf("unnamed_subquery", result.Names, result.Columns)
}

func fieldsOf(table string, names []string, columns []*column) (fields []field) {
	for i, name := range lower.Distinct(names) {
		fields = append(fields, field{table: table, name: name, column: columns[i]})
	}
	return fields
}

func (r *resolver) named(t *syntax.Named, outer *scope) (*relation, []field) {
	if c := outer.cte(t.Text); c != nil {
		return r.reference(r.shared(c), t.Text, t.At)
	}
	source, err := r.host.Table(t)
	if err == nil {
		return r.scan(source, t.Text[strings.LastIndex(t.Text, ".")+1:], t.At)
	}
	unknown, isUnknown := errors.AsType[*UnknownTable](err)
	if reader := ReaderOf(t); reader != nil && isUnknown {
		return r.scan(r.read(reader, r.wheres[t]), stem(t.Text), t.At)
	}
	var ctes []string
	for s := outer; s != nil; s = s.outer {
		for _, c := range s.ctes {
			ctes = append(ctes, c.Name.Text)
		}
	}
	if isUnknown && t.Quoted {
		err = errors.New("the path's ending does not tell its format; call read_csv, read_parquet, read_json, read_arrow or read_xlsx")
	} else if isUnknown {
		err = suggest.Unknown("table", t.Text, append(ctes, unknown.Known...))
	}
	algebra.Failf(t.At, "%w", err)
	return nil, nil
}

// UnknownTable is the error of Host.Table for a name that it does not know.
type UnknownTable struct{ Known []string }

func (*UnknownTable) Error() string { return "unknown table" }

func (r *resolver) scan(source algebra.Table, table string, at expr.Position) (*relation, []field) {
	columns := r.newColumns(len(source.Names))
	fields := fieldsOf(table, source.Names, columns)
	if slices.Equal(source.Names, source.Stored) { // they may differ by their case alone
		for i, name := range source.Names {
			if !slices.Contains(source.Names[:i], name) {
				fields[i].name = name
			}
		}
	}
	return algebra.New(at, &algebra.Scan{Table: source, Columns: columns}), fields
}

func (r *resolver) describe(d *syntax.Describe, outer *scope) (*relation, []field) {
	rows, fields := r.table(d.Input, outer)
	if len(rows.Free) > 0 {
		algebra.Failf(d.At, "DESCRIBE of a query that reads the one around it is not supported")
	}
	described := &syntax.Values{At: d.At}
	for _, f := range unqualified(fields) {
		t := r.lowerer.TypeOf(rows, f.read(d.At), r.owner)
		described.Rows = append(described.Rows, []*expr.Node{expr.TextOf(f.name), expr.TextOf(t.String())})
	}
	result := r.values(described, outer)
	return result.Relation, fieldsOf("", []string{"column_name", "column_type"}, result.Columns)
}

func (r *resolver) sample(s *syntax.Sample) *algebra.Sample {
	size := algebra.Entry{Name: "count", Value: r.count(s.Count, "a sample's size", 0)}
	if s.Percent != nil {
		size = algebra.Entry{Name: "fraction", Value: Constant(expr.Fill("$a / 100", s.Percent), "a sample's size", r.host.Scope()).String(0)}
	}
	return &algebra.Sample{Settings: algebra.Mapping{size, {Name: "seed", Value: r.count(s.Seed, "a seed", 0)}}}
}

func (r *resolver) aliased(t *syntax.Aliased, outer *scope) (*relation, []field) {
	rows, fields := r.table(t.Table, outer)
	fields = unqualified(fields)
	names := namesOf(fields)
	if _, isJoin := t.Table.(*syntax.Join); isJoin || t.Columns != nil {
		names = lower.Distinct(renamed(names, t.Columns))
	}
	for i, name := range names {
		fields[i].table, fields[i].name = t.Alias.Text, name
	}
	return rows, fields
}

func (r *resolver) join(j *syntax.Join, outer *scope) (*relation, []field) {
	left, leftFields := r.table(j.Left, outer)
	right, rightFields := r.table(j.Right, outer.inner(leftFields))
	if slices.ContainsFunc(right.Free, left.Defines) && j.Kind != "cross" && j.Kind != "inner" && j.Kind != "left" && j.Kind != "semi" && j.Kind != "anti" {
		algebra.Failf(j.At, "the right side of a %s join cannot read the columns of its left", j.Kind)
	}
	fields := slices.Concat(leftFields, rightFields)
	operation := &algebra.Join{Kind: j.Kind}
	if j.On != nil {
		operation.On = r.plain(j.On, outer.inner(fields), "ON")
	} else if j.Natural || j.Using != nil {
		operation.On, fields = using(j, leftFields, rightFields)
	}
	switch j.Kind {
	case "cross":
		operation.Kind = "inner"
	case "right":
		operation.Kind, left, right = "left", right, left
	case "semi", "anti":
		fields = leftFields
	}
	return algebra.New(j.At, operation, left, right), fields
}

// using returns the condition of a join with USING or NATURAL, and its fields. Each key stands once, in the left's place.
func using(j *syntax.Join, left, right []field) (on *expr.Node, fields []field) {
	names := j.Using
	if j.Natural {
		for _, f := range unqualified(left) {
			if _, both := last(unqualified(right), f.name); both {
				names = append(names, syntax.Name{Text: f.name, At: j.At})
			}
		}
		if names == nil {
			algebra.Failf(j.At, "the tables of this NATURAL JOIN have no column in common")
		}
	}
	fields = slices.Concat(left, right)
	var conditions []*expr.Node
	for i, name := range names {
		if slices.ContainsFunc(names[:i], func(other syntax.Name) bool { return sameName(other.Text, name.Text) }) {
			continue
		}
		a, b := usingKey(left, name, "left"), usingKey(right, name, "right")
		comparison := "$a = $b"
		if strings.HasPrefix(j.Kind, "asof") && i == len(names)-1 {
			comparison = "$a >= $b"
		}
		conditions = append(conditions, expr.Fill(comparison, a.read(name.At), b.read(name.At)))
		merged := field{name: a.name, column: a.column, value: a.value}
		switch strings.TrimPrefix(j.Kind, "asof_") {
		case "right":
			merged.column, merged.value = b.column, b.value
		case "full":
			merged.column, merged.value = nil, expr.CallOf("coalesce", a.read(0), b.read(0))
		}
		at := slices.Index(fields, a)
		fields[at].qualified, fields[slices.Index(fields, b)].qualified = true, true
		fields = slices.Insert(fields, at, merged)
	}
	return expr.And(conditions), fields
}

func usingKey(fields []field, name syntax.Name, side string) field {
	f, ok := find(fields, "", name.Text, name.At)
	if !ok {
		algebra.Failf(name.At, "on the %s: %w", side, suggest.Unknown("column", name.Text, namesOf(fields)))
	}
	return f
}
