package lower

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/sql/algebra"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// table is an operator, and the name that each of a relation's columns has there. Several columns may have one name, and the
// operator may have further ones. A table's maps are never changed once it has been passed on.
type table struct {
	operator *algebra.Operator
	names    map[*column]string
	// facts has the columns that are known to hold no null, each with the comparisons with constants that its values pass.
	facts map[*column][]*expr.Node
}

func tableOf(t algebra.Table, columns []*column) table {
	out := table{operator: t.Operator, names: map[*column]string{}, facts: map[*column][]*expr.Node{}}
	for i, c := range columns {
		out.names[c] = t.Stored[i]
	}
	return out
}

// from returns a copy of the table whose rows come from another operator.
func (t table) from(o *algebra.Operator) table {
	return table{o, maps.Clone(t.names), maps.Clone(t.facts)}
}

// only returns a copy of the table that knows of just some columns.
func (t table) only(columns []*column) table {
	out := tableOf(algebra.Table{Operator: t.operator, Stored: t.namesOf(columns)}, columns)
	for _, c := range columns {
		if t.isFilled(c) {
			out.facts[c] = t.facts[c]
		}
	}
	return out
}

func (t table) isFilled(c *column) bool {
	_, ok := t.facts[c]
	return ok
}

func (t table) has(c *column) bool {
	_, ok := t.names[c]
	return ok
}

func (t table) hasAll(columns []*column) bool {
	return !slices.ContainsFunc(columns, func(c *column) bool { return !t.has(c) })
}

// covers reports whether an expression reads some column, and only those of the table.
func (t table) covers(n *expr.Node) bool {
	reads := algebra.Reads(n)
	return len(reads) > 0 && t.hasAll(reads)
}

func (t table) namesOf(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = t.names[c]
	}
	return names
}

// distinctNames is namesOf without repeats.
func (t table) distinctNames(columns []*column) (names []string) {
	seen := map[string]bool{}
	for _, name := range t.namesOf(columns) {
		if !seen[name] {
			names = append(names, name)
		}
		seen[name] = true
	}
	return names
}

func (t table) field(c *column) vec.Field {
	return t.operator.Schema[t.operator.Schema.Index(t.names[c])]
}

// spell returns an expression without subqueries as the table's operator can take it.
func (t table) spell(n *expr.Node) *expr.Node {
	return n.Rewrite(func(n *expr.Node) *expr.Node {
		c := algebra.ColumnOf(n)
		if c == nil {
			return nil
		}
		if !t.has(c) {
			algebra.Failf(n.At(), "using this column here is not supported")
		}
		return expr.ColumnNamed(t.names[c], n.At())
	})
}

// typeOf returns the type of an expression over the table, which is unknown if it has a problem.
func (l *Lowerer) typeOf(t table, n *expr.Node) vec.Type {
	if c := algebra.ColumnOf(n); c != nil {
		return t.field(c).Type
	}
	scope := l.host.Scope()
	scope.Schema = t.operator.Schema
	bound, _ := expr.Bind(t.spell(n), scope) // the operator that is given it reports any problem
	return bound.Field("").Type
}

// namer gives out names that differ in more than their case.
type namer map[string]int

func namerOf(schemas ...vec.Schema) namer {
	n := namer{}
	for _, f := range slices.Concat(schemas...) {
		n[strings.ToLower(f.Name)] = 1
	}
	return n
}

// take returns a name as it is, or with a number after it if it has been given out.
func (n namer) take(wanted string) string {
	name, key := wanted, strings.ToLower(wanted)
	for n[strings.ToLower(name)] > 0 {
		name = wanted + "_" + strconv.Itoa(n[key])
		n[key]++
	}
	n[strings.ToLower(name)]++
	return name
}

// Distinct returns some names with a number after each that has come before, as in a, a_1.
func Distinct(names []string) []string {
	n, all := namer{}, make([]string, len(names))
	for i, name := range names {
		all[i] = n.take(name)
	}
	return all
}

// longestName is the most characters of an expression that name its column.
const longestName = 60

// nameFor returns the name of the column that holds an expression.
func nameFor(n *expr.Node) string {
	text := strings.ReplaceAll(n.String(), `"`, "")
	if runes := []rune(text); len(runes) > longestName {
		hash := sha256.Sum256([]byte(text))
		return fmt.Sprintf("%s…%x", string(runes[:longestName]), hash[:2])
	}
	return text
}

// computed returns the setting `columns` for some values over a table, and enters their names in another. Equal values share
// a column, and the order in which they were written does not count.
func computed(in, out table, taken namer, all []assignment) (columns settings) {
	type spelled struct {
		assignment
		text string
	}
	sorted := make([]spelled, len(all))
	for i, a := range all {
		a.Value = in.spell(a.Value)
		sorted[i] = spelled{a, a.Value.String()}
	}
	slices.SortStableFunc(sorted, func(a, b spelled) int { return strings.Compare(a.text, b.text) })
	for i, a := range sorted {
		if i == 0 || a.text != sorted[i-1].text || a.Value.Volatile() != "" {
			columns = append(columns, algebra.Entry{Name: taken.take(cmp.Or(a.Column.Label, nameFor(a.Value))), Value: a.Value})
		}
		out.names[a.Column] = columns[len(columns)-1].Name
	}
	return columns
}

// derive adds some columns, none of which reads another.
func (l *Lowerer) derive(t table, all ...assignment) table {
	t, all = l.withSubqueries(t, all)
	out := t.from(t.operator)
	all = slices.DeleteFunc(all, func(a assignment) bool {
		c := algebra.ColumnOf(a.Value)
		if t.has(c) {
			out.names[a.Column] = t.names[c]
		}
		if c != a.Column {
			delete(out.facts, a.Column)
		}
		return t.has(c)
	})
	if len(all) > 0 {
		out.operator = l.add("derive", settings{{Name: "columns", Value: computed(t, out, namerOf(t.operator.Schema), all)}}, t.operator)
	}
	return out
}

// stored returns a column for each of some expressions, and a table that has them.
func (l *Lowerer) stored(t table, trees ...*expr.Node) (_ table, columns []*column) {
	var all []assignment
	for _, tree := range trees {
		c := algebra.ColumnOf(tree)
		if c == nil {
			c = l.columns.New()
			all = append(all, assignment{Column: c, Value: tree})
		}
		columns = append(columns, c)
	}
	if all != nil {
		t = l.derive(t, all...)
	}
	return t, columns
}

// filter keeps the rows for which some conditions without subqueries are true.
func (l *Lowerer) filter(t table, conditions ...*expr.Node) table {
	if len(conditions) == 0 {
		return t
	}
	out := t.from(l.add("filter", settings{{Name: "where", Value: t.spell(expr.And(conditions))}}, t.operator))
	out.note(conditions)
	return out
}

// note adds the facts that follow from some true conditions.
func (t table) note(conditions []*expr.Node) {
	for _, condition := range conditions {
		for _, operand := range condition.Args() {
			c := algebra.ColumnOf(operand)
			if c == nil || condition.Comparison() == "" {
				continue
			}
			t.facts[c] = slices.Clip(t.facts[c])
			if !slices.ContainsFunc(condition.Args(), func(n *expr.Node) bool { return n != operand && algebra.Reads(n) != nil }) && !isRandom(condition) {
				t.facts[c] = append(t.facts[c], condition)
			}
		}
	}
}

// narrowed drops all but some columns.
func (l *Lowerer) narrowed(t table, columns []*column) table {
	out := t.only(columns)
	if kept := t.distinctNames(columns); len(kept) > 0 && len(kept) < len(t.operator.Schema) {
		out.operator = l.add("select", settings{{Name: "columns", Value: kept}}, t.operator)
	}
	return out
}

// arranged gives exactly some columns, in their order and under some distinct names.
func (l *Lowerer) arranged(t table, columns []*column, names []string) table {
	picked, taken, seen := t.namesOf(columns), namerOf(t.operator.Schema), map[string]bool{}
	var copies, renamed settings
	for i, name := range picked {
		if seen[name] {
			picked[i] = taken.take(name)
			copies = append(copies, algebra.Entry{Name: picked[i], Value: expr.ColumnNamed(name, 0)})
		}
		seen[name] = true
		if picked[i] != names[i] {
			renamed = append(renamed, algebra.Entry{Name: picked[i], Value: names[i]})
		}
	}
	o := t.operator
	if copies != nil {
		o = l.add("derive", settings{{Name: "columns", Value: copies}}, o)
	}
	if renamed != nil || !slices.Equal(picked, o.Schema.Names()) {
		o = l.add("select", settings{{Name: "columns", Value: picked}, {Name: "rename", Value: renamed}}, o)
	}
	return tableOf(algebra.Table{Operator: o, Stored: names}, columns)
}

func readAll(columns []*column) (trees []*expr.Node) {
	for _, c := range columns {
		trees = append(trees, c.Read(0))
	}
	return trees
}
