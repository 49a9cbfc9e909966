package answer

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// tolerance is the relative error allowed in a double. DuckDB's sums depend on the order of the rows.
const tolerance = 1e-12

// roughTolerance is the relative error allowed in a rough answer.
const roughTolerance = 1e-9

// Table is a right answer.
type Table struct {
	Columns []Column
	Rows    [][]Cell
	// rough allows roughTolerance in doubles and decimals.
	rough bool
	// unnamed and unordered leave the names of the columns, and the order of the rows, out of a check.
	unnamed, unordered bool
}

// Roughly returns the table as the answer for an engine that sums millions of doubles, perhaps in place of decimals.
func (t Table) Roughly() Table {
	t.rough = true
	return t
}

// Column is a name and a type, as DuckDB spells it. The type decides how cells are compared.
type Column struct{ Name, Type string }

// Cell is a value as text, or null.
type Cell struct {
	Text string
	Null bool
}

func (c Cell) String() string {
	if c.Null {
		return "null"
	}
	return strconv.Quote(c.Text)
}

// Vacant reports whether the table holds nothing but nulls, if anything. Most faults would give such an answer too.
func (t Table) Vacant() bool {
	return !slices.ContainsFunc(slices.Concat(t.Rows...), func(c Cell) bool { return !c.Null })
}

// Check returns an error unless CSV with a header has the table's columns and rows.
func (t Table) Check(csv string) error {
	lines, err := parseCSV(csv)
	if err != nil {
		return err
	}
	return t.check(lines[0], lines[1:])
}

// CheckTable returns an error unless another table has the same columns and rows.
func (t Table) CheckTable(got Table) error {
	var header []Cell
	for _, c := range got.Columns {
		header = append(header, Cell{Text: c.Name})
	}
	return t.check(header, got.Rows)
}

func (t Table) check(header []Cell, rows [][]Cell) error {
	if !slices.EqualFunc(header, t.Columns, func(got Cell, want Column) bool { return t.unnamed || got.Text == want.Name }) {
		return fmt.Errorf("got the columns %v, want %v", header, t.Columns)
	}
	if len(rows) != len(t.Rows) {
		return fmt.Errorf("got %d rows, want %d", len(rows), len(t.Rows))
	}
	if t.unordered {
		rows, t.Rows = t.sorted(rows), t.sorted(t.Rows)
	}
	for r, row := range rows {
		for i, c := range t.Columns {
			if want := t.Rows[r][i]; !c.equal(row[i], want, t.rough) {
				return fmt.Errorf("row %d, column %s: got %v, want %v", r+1, c.Name, row[i], want)
			}
		}
	}
	return nil
}

func (c Column) equal(got, want Cell, rough bool) bool {
	switch {
	case got == want:
		return true
	case got.Null || want.Null:
		return false
	case rough && (c.Type == "DOUBLE" || strings.HasPrefix(c.Type, "DECIMAL")):
		return near(got, want, roughTolerance)
	case c.Type == "DOUBLE":
		return near(got, want, tolerance)
	case c.exactNumber():
		a, okA := new(big.Rat).SetString(got.Text)
		b, okB := new(big.Rat).SetString(want.Text)
		return okA && okB && a.Cmp(b) == 0
	}
	return false
}

func (c Column) exactNumber() bool {
	return strings.HasPrefix(c.Type, "DECIMAL") || strings.Contains(c.Type, "INT")
}

func near(got, want Cell, within float64) bool {
	a, errA := strconv.ParseFloat(got.Text, 64)
	b, errB := strconv.ParseFloat(want.Text, 64)
	return errA == nil && errB == nil && (a == b || math.Abs(a/b-1) <= within)
}
