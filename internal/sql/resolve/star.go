package resolve

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// star returns the items that * or table.* stands for.
func (r *resolver) star(star *syntax.Star, at expr.Position, s *scope) (items []field) {
	fields := unqualified(s.fields)
	if star.Table != nil {
		fields = starredTable(star.Table, s)
	} else if len(s.fields) == 0 {
		algebra.Failf(at, "* needs a FROM")
	}
	all := slices.Clone(fields)
	for _, excluded := range star.Exclude {
		fields = slices.DeleteFunc(fields, namedBy(excluded, all))
	}
	for _, f := range fields {
		items = append(items, field{table: f.table, name: f.name, value: f.read(at)})
	}
	for _, replaced := range star.Replace {
		named := namedBy(expr.ColumnNamed(replaced.Alias, replaced.Value.At()), items)
		if at := slices.IndexFunc(items, named); slices.ContainsFunc(items[at+1:], named) {
			algebra.Failf(replaced.Value.At(), "REPLACE of a name that several columns have is not supported")
		} else {
			items[at] = field{table: items[at].table, name: replaced.Alias, value: r.expression(replaced.Value, s)}
		}
	}
	before := slices.Clone(items)
	for _, renamed := range star.Rename {
		named := namedBy(renamed.Value, before)
		for i, f := range before {
			if named(f) {
				items[i].name = renamed.Alias
			}
		}
	}
	return items
}

func starredTable(table *expr.Node, s *scope) []field {
	if fields := ofTable(s.fields, table.Column()); table.Column() != "" && len(fields) > 0 {
		return fields
	}
	if _, isColumn := last(s.fields, table.Column()); isColumn || table.Column() == "" {
		algebra.Failf(table.At(), ".* on a struct is not supported; name each field")
	}
	algebra.Failf(table.At(), "%w", suggest.Unknown("table", table.Column(), tablesOf(s.fields)))
	return nil
}

// namedBy returns a test for the fields that a name, or a table and a name, stands for. There must be one.
func namedBy(n *expr.Node, fields []field) func(field) bool {
	path := n.Path()
	if len(path) == 0 || len(path) > 2 {
		algebra.Failf(n.At(), "expected a column's name")
	}
	named := func(f field) bool {
		return sameName(f.name, path[len(path)-1]) && (len(path) == 1 || sameName(f.table, path[0]))
	}
	if !slices.ContainsFunc(fields, named) {
		(&scope{fields: fields}).unknown(path, n.At())
	}
	return named
}
