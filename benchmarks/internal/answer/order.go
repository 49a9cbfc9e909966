package answer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

var (
	// opaque matches SQL's comments, texts and quoted names, in which brackets and keywords mean nothing.
	opaque    = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"`)
	innermost = regexp.MustCompile(`\([^()]*\)`)
	orderBy   = regexp.MustCompile(`(?i)\border\s+by\b`)
)

// For returns the table as the answer to a query that was not written for these benchmarks. The names of its columns do not
// count, since the query may leave them to the engine, and neither does its order unless the query has an ORDER BY outside all brackets.
func (t Table) For(query string) Table {
	query = opaque.ReplaceAllString(query, " ")
	for innermost.MatchString(query) {
		query = innermost.ReplaceAllString(query, " ")
	}
	t.unnamed, t.unordered = true, !orderBy.MatchString(query)
	return t
}

// sorted returns a copy of some rows in an order that depends only on their values. Doubles count last, since they may differ a little.
func (t Table) sorted(rows [][]Cell) [][]Cell {
	return slices.SortedFunc(slices.Values(rows), func(a, b []Cell) int {
		var exact, doubles int
		for i, c := range t.Columns {
			if c.Type == "DOUBLE" {
				doubles = cmp.Or(doubles, c.compare(a[i], b[i]))
			} else {
				exact = cmp.Or(exact, c.compare(a[i], b[i]))
			}
		}
		return cmp.Or(exact, doubles)
	})
}

// compare orders two cells, and numbers by their value, which each engine spells in its own way.
func (c Column) compare(a, b Cell) int {
	if (c.Type == "DOUBLE" || c.exactNumber()) && !a.Null && !b.Null {
		x, _ := strconv.ParseFloat(a.Text, 64) // what is no number fails the check anyway
		y, _ := strconv.ParseFloat(b.Text, 64)
		if x != y || c.Type == "DOUBLE" || c.equal(a, b, false) {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(a.String(), b.String())
}
