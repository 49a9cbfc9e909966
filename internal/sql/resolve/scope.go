package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/suggest"
)

// field is a column as a query can name it.
type field struct {
	table, name string
	// column is nil for one that is computed from others, as the key of a full join with USING is.
	column *column
	value  *expr.Node
	// qualified says that it is known only with its table's name, since USING has merged it with another.
	qualified bool
}

func (f field) read(at expr.Position) *expr.Node {
	if f.column != nil {
		return f.column.Read(at)
	}
	return f.value.Placed(at)
}

// scope holds the names of one query, inside those of the queries around it.
type scope struct {
	outer  *scope
	fields []field
	ctes   []*cte
	// aliases are the items of the SELECT that have been resolved, and windows its named windows.
	aliases []field
	windows []field
	// groups is nil except in the clauses after GROUP BY. There an alias hides a column that is not among these keys.
	groups []*expr.Node
	// params gives the parameters of the lambdas around an expression their canonical names.
	params []field
}

func (s *scope) inner(fields []field) *scope { return &scope{outer: s, fields: fields} }

// find returns the one field that has a name, in a table if one is given. Case counts only between several.
func find(fields []field, table, name string, at expr.Position) (field, bool) {
	var found []field
	for _, f := range fields {
		if sameName(f.name, name) && (table == "" && !f.qualified || table != "" && sameName(f.table, table)) {
			found = append(found, f)
		}
	}
	if len(found) == 0 {
		return field{}, false
	}
	if exact := slices.DeleteFunc(slices.Clone(found), func(f field) bool { return f.name != name }); len(exact) == 1 && found[0].table == found[len(found)-1].table {
		return exact[0], true
	}
	if a, b := found[0], found[len(found)-1]; len(found) > 1 && a.table != b.table && a.table != "" && b.table != "" {
		algebra.Failf(at, "%q could be %s.%s or %s.%s; write which", name, a.table, a.name, b.table, b.name)
	} else if len(found) > 1 {
		algebra.Failf(at, "%q could be one of several columns; give their tables different aliases, and write which", name)
	}
	return found[0], true
}

// last returns the last of some fields that has a name.
func last(fields []field, name string) (field, bool) {
	for _, f := range slices.Backward(fields) {
		if sameName(f.name, name) {
			return f, true
		}
	}
	return field{}, false
}

// ofTable returns the fields of one table.
func ofTable(fields []field, table string) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return !sameName(f.table, table) })
}

// unqualified returns the fields that * stands for.
func unqualified(fields []field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.qualified })
}

func namesOf(fields []field) (names []string) {
	for _, f := range fields {
		names = append(names, f.name)
	}
	return names
}

// unknown returns the error for a name, or a table and a name, that no scope has.
func (s *scope) unknown(path []string) error {
	var all []field
	for ; s != nil; s = s.outer {
		all = slices.Concat(all, s.fields, s.aliases)
	}
	if len(path) == 1 {
		return suggest.Unknown("column", path[0], namesOf(all))
	}
	if own := ofTable(all, path[0]); len(own) > 0 {
		return fmt.Errorf("in %s: %w", path[0], suggest.Unknown("column", path[1], namesOf(own)))
	}
	return suggest.Unknown("table", path[0], tablesOf(all))
}

func tablesOf(fields []field) (tables []string) {
	for _, f := range fields {
		if f.table != "" {
			tables = append(tables, strings.ToLower(f.table))
		}
	}
	slices.Sort(tables)
	return slices.Compact(tables)
}
