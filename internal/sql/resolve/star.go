package resolve

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/vec"
)

// expanded returns the items that one with *, COLUMNS or the UNNEST of a struct stands for, and nil for any other.
func (s *selection) expanded(item syntax.Item) []field {
	n := item.Value
	if star, ok := n.Extension().(*syntax.Star); ok {
		return s.star(star, n.At())
	}
	if call := n.Find(func(n *expr.Node) bool { return n.Function() == "columns" }); call != nil {
		return s.eachColumn(item, call)
	}
	if isUnnest.is(n) && len(n.Children()) == 1 && n.Args()[0].Path() != nil {
		return s.membersOf(n.Args()[0])
	}
	return nil
}

// eachColumn repeats an item for each column that the COLUMNS in it names.
func (s *selection) eachColumn(item syntax.Item, call *expr.Node) (items []field) {
	if len(call.Args()) != 1 || strings.Contains(item.Alias, `\`) {
		algebra.Failf(call.At(), "COLUMNS is supported with *, a regular expression or a list of names, and without \\ in its alias")
	}
	for _, f := range s.chosen(call.Args()[0]) {
		// A column that is resolved already stays as it is.
		value := s.expression(item.Value.Rewrite(func(n *expr.Node) *expr.Node {
			if n == call {
				return f.value
			}
			return nil
		}), s.scope)
		items = append(items, field{name: cmp.Or(item.Alias, f.name), value: value})
	}
	if items == nil {
		algebra.Failf(call.At(), "COLUMNS matches no column")
	}
	return items
}

func (s *selection) chosen(choice *expr.Node) []field {
	if star, ok := choice.Extension().(*syntax.Star); ok {
		return s.star(star, choice.At())
	}
	all, value := s.star(&syntax.Star{}, choice.At()), Constant(choice, "COLUMNS", s.host.Scope())
	if names, isList := settingOf(value, 0).([]any); isList {
		var tests []func(field) bool
		for _, name := range names {
			tests = append(tests, namedBy(expr.ColumnNamed(fmt.Sprint(name), choice.At()), all))
		}
		return slices.DeleteFunc(all, func(f field) bool {
			return !slices.ContainsFunc(tests, func(named func(field) bool) bool { return named(f) })
		})
	}
	pattern, err := regexp.Compile(value.String(0))
	if err != nil {
		algebra.Failf(choice.At(), "%w", err)
	}
	return slices.DeleteFunc(all, func(f field) bool { return !pattern.MatchString(f.name) })
}

// membersOf returns the fields of a column that is a struct, and nil for any other.
func (s *selection) membersOf(path *expr.Node) (members []field) {
	value := s.expression(path, s.scope)
	if len(s.rows.Free) > 0 || !readsOnly(value, s.rows) {
		return nil
	}
	if t := s.lowerer.TypeOf(s.rows, value, s.owner); t.Kind == vec.KindStruct {
		for _, f := range t.Fields() {
			members = append(members, field{name: f.Name, value: expr.FieldOf(value, f.Name)})
		}
	}
	return members
}

func readsOnly(value *expr.Node, rows *relation) bool {
	return !algebra.HasSubquery(value) && !slices.ContainsFunc(algebra.Reads(value), func(c *column) bool { return !rows.Defines(c) })
}

// star returns the items that * or table.* stands for.
func (s *selection) star(star *syntax.Star, at expr.Position) []field {
	items, fields := []field{}, unqualified(s.scope.fields)
	if star.Table != nil {
		fields = s.starred(star.Table)
	} else if len(s.scope.fields) == 0 {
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
			items[at] = field{table: items[at].table, name: replaced.Alias, value: s.expression(replaced.Value, s.scope)}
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

// starred returns the columns of a table, or the fields of a struct.
func (s *selection) starred(table *expr.Node) []field {
	path := table.Path()
	if fields := ofTable(s.scope.fields, table.Column()); len(path) == 1 && len(fields) > 0 {
		return fields
	}
	if _, isColumn := last(s.scope.fields, table.Column()); len(path) == 1 && !isColumn {
		algebra.Failf(table.At(), "%w", suggest.Unknown("table", path[0], tablesOf(s.scope.fields)))
	}
	members := s.membersOf(table)
	if members == nil {
		algebra.Failf(table.At(), ".* is supported only after a table, or a struct in a query that is not correlated")
	}
	return members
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
		algebra.Failf(n.At(), "%w", (&scope{fields: fields}).unknown(path))
	}
	return named
}
