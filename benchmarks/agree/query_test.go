package agree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// term is a column or an expression, and the family of values that it can be compared with.
type term struct{ sql, family string }

func sqlOf(t term) string { return t.sql }

// scope is the columns that an expression may name.
type scope struct {
	local []term
	// outer belongs to the queries around this one.
	outer []term
}

// inward is what a subquery may name. A merged column of USING stays out, since the subquery's own tables would hide its bare name.
func (s scope) inward() []term {
	return only(slices.Concat(s.local, s.outer), func(c term) bool { return strings.Contains(c.sql, ".") })
}

// rowset is a query or the name of a table, with the names of its columns.
type rowset struct {
	sql     string
	columns []term
	// ordered says that the rows have a total order.
	ordered bool
}

// author writes random queries. Each has one right answer, whatever the order in which an engine meets the rows.
type author struct {
	*rand.Rand
	// tables holds the stored tables, and ctes the common table expressions that are in reach.
	tables, ctes []rowset
	// budget is how many more nested queries there may be.
	budget int
	names  int
}

func (a *author) fresh(stem string) string {
	a.names++
	return fmt.Sprint(stem, a.names)
}

// nests decides, once in so many times and while the budget lasts, to write a nested query.
func (a *author) nests(times int) bool {
	if a.budget == 0 || !oneIn(a.Rand, times) {
		return false
	}
	a.budget--
	return true
}

// statement writes a whole query.
func (a *author) statement() rowset {
	a.budget, a.names = 1+a.IntN(3), 0
	return a.query(nil, a.families())
}

func (a *author) family() string {
	return pick(a.Rand, "number", "number", "number", "number", "text", "text", "time", "flag")
}

// families draws those of a query's columns. The first is a number, so that any two queries can be joined.
func (a *author) families() []string {
	families := []string{"number"}
	for range a.IntN(3) {
		families = append(families, a.family())
	}
	return families
}

// query writes one with columns of some families, which may name those of the queries around it.
func (a *author) query(outer []term, families []string) rowset {
	q := a.unsorted(outer, families)
	if q.ordered || !oneIn(a.Rand, 4) {
		return q
	}
	q = a.sorted(q)
	if !oneIn(a.Rand, 3) {
		q.sql += fmt.Sprint(" limit ", pick(a.Rand, 0, 1, 2, 3, 5), pick(a.Rand, "", "", " offset 1"))
	}
	return q
}

func (a *author) unsorted(outer []term, families []string) rowset {
	switch {
	case a.nests(9):
		return a.with(outer, families)
	case a.nests(9):
		left, right := a.query(outer, families), a.query(outer, families)
		operator := pick(a.Rand, "union", "intersect", "except") + pick(a.Rand, "", " all")
		return rowset{sql: fmt.Sprintf("(%s) %s (%s)", left.sql, operator, right.sql), columns: left.columns}
	case oneIn(a.Rand, 4):
		return a.grouped(outer, families, a.IntN(4))
	case oneIn(a.Rand, 6):
		return a.windowed(outer, families)
	}
	return a.plain(outer, families)
}

// sorted orders a query by all of its columns.
func (a *author) sorted(q rowset) rowset {
	q.sql, q.ordered = q.sql+" order by "+a.sortKeys(some(a.Rand, q.columns, len(q.columns), len(q.columns))), true
	return q
}

func (a *author) sortKeys(columns []term) string {
	return commas(columns, func(c term) string { return c.sql + pick(a.Rand, "", "", " desc", " nulls first", " desc nulls first") })
}

func (a *author) with(outer []term, families []string) rowset {
	name, defined := a.fresh("w"), a.query(nil, a.families())
	a.ctes = append(a.ctes, rowset{sql: name, columns: defined.columns})
	q := a.plain(outer, families)
	a.ctes = a.ctes[:len(a.ctes)-1]
	q.sql = fmt.Sprintf("with %s as (%s) %s", name, defined.sql, q.sql)
	return q
}

// selectList names an expression of each family.
func (a *author) selectList(families []string, expression func(family string) string) (list string, columns []term) {
	list = commas(families, func(family string) string {
		columns = append(columns, term{a.fresh("c"), family})
		name := columns[len(columns)-1].sql
		return expression(family) + " as " + name
	})
	return list, columns
}

func (a *author) plain(outer []term, families []string) rowset {
	from, s := a.filtered(outer)
	list, columns := a.selectList(families, func(family string) string { return a.value(s, family) })
	if len(columns) > 1 && oneIn(a.Rand, 6) {
		sql := fmt.Sprintf("select distinct on (%s) %s from %s order by %s", columns[0].sql, list, from, a.sortKeys(columns))
		return rowset{sql, columns, true}
	}
	return rowset{sql: fmt.Sprintf("select %s%s from %s", pick(a.Rand, "", "", "", "", "distinct "), list, from), columns: columns}
}

// grouped writes a query of aggregates, with up to so many keys.
func (a *author) grouped(outer []term, families []string, mostKeys int) rowset {
	from, s := a.filtered(outer)
	keys := some(a.Rand, s.local, min(1, mostKeys), mostKeys)
	perGroup := scope{local: keys, outer: outer}
	grouping, sets := a.groupBy(keys, outer == nil)
	list, columns := a.selectList(families, func(family string) string {
		switch {
		case sets && family == "number" && oneIn(a.Rand, 4):
			return "grouping(" + commas(some(a.Rand, keys, 1, 2), sqlOf) + ")"
		case len(ofFamily(keys, family)) > 0 && oneIn(a.Rand, 2):
			return a.value(perGroup, family)
		}
		return a.aggregate(s, family)
	})
	sql := fmt.Sprintf("select %s from %s%s", list, from, grouping)
	if oneIn(a.Rand, 3) {
		family := a.family()
		sql += " having " + a.test(perGroup, term{a.aggregate(s, family), family})
	}
	return rowset{sql: sql, columns: columns}
}

// groupBy writes the clause, and reports whether it has grouping sets.
func (a *author) groupBy(keys []term, allowSets bool) (clause string, sets bool) {
	list := commas(keys, sqlOf)
	switch {
	case keys == nil:
		return "", false
	case !allowSets || oneIn(a.Rand, 2):
		return " group by " + list, false
	}
	chosen := fmt.Sprintf("grouping sets ((%s), (%s))", list, commas(some(a.Rand, keys, 0, 2), sqlOf))
	return " group by " + pick(a.Rand, "rollup ("+list+")", "cube ("+list+")", chosen), true
}

// windowed writes a query with windows. It names only a few columns, and at most one window tells equal rows apart, so it is of
// no account which of them comes first.
func (a *author) windowed(outer []term, families []string) rowset {
	from, s := a.filtered(outer)
	few, byPlace := scope{local: some(a.Rand, s.local, 2, 3)}, true
	window := func(family string) string {
		if byPlace && oneIn(a.Rand, 2) {
			byPlace = false
			return a.windowOfPlaces(few, family)
		}
		return a.windowOfPeers(few, family)
	}
	qualify := ""
	if oneIn(a.Rand, 2) {
		qualify = fmt.Sprint(" qualify ", window("number"), pick(a.Rand, " = ", " <= ", " > "), 1+a.IntN(2))
	}
	list, columns := a.selectList(families, func(family string) string {
		if oneIn(a.Rand, 3) {
			return a.operand(few, family)
		}
		return window(family)
	})
	return rowset{sql: fmt.Sprintf("select %s from %s%s", list, from, qualify), columns: columns}
}

// filtered writes what follows FROM, perhaps with a WHERE. That of a subquery mostly names a column from outside.
func (a *author) filtered(outer []term) (string, scope) {
	from, local := a.from(outer)
	s := scope{local, outer}
	var tests []string
	if outer != nil && !oneIn(a.Rand, 4) {
		tests = append(tests, a.link(local, outer))
	}
	if a.budget > 0 && oneIn(a.Rand, 2) || oneIn(a.Rand, 5) {
		tests = append(tests, a.condition(s))
	}
	if tests != nil {
		from += " where " + strings.Join(tests, pick(a.Rand, " and ", " and ", " and ", " or "))
	}
	return from, s
}

func (a *author) from(outer []term) (string, []term) {
	joins := pick(a.Rand, 0, 0, 1, 1, 2)
	if outer != nil {
		joins = pick(a.Rand, 0, 0, 0, 1)
	}
	if joins > 0 && oneIn(a.Rand, 5) {
		return a.using(joins)
	}
	from, columns := a.item(outer)
	for range joins {
		if a.nests(6) {
			right, more := a.aliased(a.bracketed(scope{columns, outer}.inward()))
			from += pick(a.Rand, " cross join lateral "+right, " left join lateral "+right+" on true")
			columns = slices.Concat(columns, more)
			continue
		}
		right, more := a.item(nil)
		both := slices.Concat(columns, more)
		on := a.link(columns, more)
		if oneIn(a.Rand, 3) {
			on += pick(a.Rand, " and ", " and ", " or ") + a.condition(scope{local: both})
		}
		kind := pick(a.Rand, "inner", "inner", "left", "left", "right", "full", "full", "semi", "anti")
		from += fmt.Sprintf(" %s join %s on %s", kind, right, on)
		if kind != "semi" && kind != "anti" {
			columns = both
		}
	}
	return from, columns
}

// using joins stored tables on one or two columns that all of them have.
func (a *author) using(joins int) (string, []term) {
	keys := some(a.Rand, a.tables[0].columns, 1, pick(a.Rand, 1, 1, 2))
	from, columns := a.aliased(pick(a.Rand, a.tables...))
	for range joins {
		right, more := a.aliased(pick(a.Rand, a.tables...))
		from += fmt.Sprintf(" %s join %s using (%s)", pick(a.Rand, "inner", "left", "right", "full"), right, commas(keys, sqlOf))
		columns = append(columns, more...)
	}
	// The merged columns are kept among few others, so that they are often named.
	return from, slices.Concat(keys, some(a.Rand, columns, 3, 3), ofFamily(columns, "number")[:1])
}

// item writes a table, a common table expression or a subquery, with an alias.
func (a *author) item(outer []term) (string, []term) {
	switch {
	case len(a.ctes) > 0 && !oneIn(a.Rand, 4):
		return a.aliased(pick(a.Rand, a.ctes...))
	case a.nests(8):
		return a.aliased(a.bracketed(outer))
	}
	return a.aliased(pick(a.Rand, a.tables...))
}

func (a *author) bracketed(outer []term) rowset {
	q := a.query(outer, a.families())
	q.sql = "(" + q.sql + ")"
	return q
}

func (a *author) aliased(r rowset) (string, []term) {
	alias := a.fresh("a")
	return r.sql + " " + alias, each(r.columns, func(c term) term { return term{alias + "." + c.sql, c.family} })
}
