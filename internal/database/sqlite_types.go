package database

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/vec"
)

// sqliteNames has the types that columns are made with, and that such columns are read as. SQLite keeps the name as it is given.
var sqliteNames = map[vec.Type]string{
	vec.Boolean: "BOOLEAN", vec.Int: "INTEGER", vec.Double: "REAL", vec.Text: "TEXT", vec.Bytes: "BLOB", vec.Date: "DATE",
	vec.Timestamp: "TIMESTAMP", vec.TimestampTZ: "TIMESTAMPTZ", vec.Time: "TIME", vec.Interval: "INTERVAL",
}

// sqliteParts gives any other name a type by the first of these parts that it has, much as SQLite gives it an affinity.
var sqliteParts = []struct {
	part string
	as   vec.Type
}{
	{"DATETIME", vec.Timestamp}, {"WITH TIME ZONE", vec.TimestampTZ}, {"TIMESTAMP", vec.Timestamp}, {"BOOL", vec.Boolean}, {"POINT", vec.Type{}},
	{"INT", vec.Int}, {"CHAR", vec.Text}, {"CLOB", vec.Text}, {"TEXT", vec.Text}, {"JSON", vec.Text}, {"BLOB", vec.Bytes},
	{"REAL", vec.Double}, {"FLOAT", vec.Double}, {"DOUBLE", vec.Double},
}

var sqliteDecimal = lazy.Regexp(`^(?:DECIMAL|NUMERIC)\s*\(\s*(\d{1,4})\s*(?:,\s*(\d{1,4})\s*)?\)$`)

func (sqliteEngine) column(rows driver.Rows, index int) Column {
	native := nativeType(rows, index)
	return Column{Native: native, Type: sqliteType(native)}
}

func sqliteType(declared string) vec.Type {
	for t, name := range sqliteNames {
		if name == declared {
			return t
		}
	}
	if found := sqliteDecimal().FindStringSubmatch(declared); found != nil {
		precision, _ := strconv.Atoi(found[1])
		scale, _ := strconv.Atoi(found[2]) // 0 if it is left out
		return decimalFor(precision, scale)
	}
	for _, rule := range sqliteParts {
		if strings.Contains(declared, rule.part) {
			return rule.as
		}
	}
	return vec.Type{}
}

// selected hides the declared type, by which the driver would parse dates in ways of its own.
func (sqliteEngine) selected(name string, _ Column, _ vec.Type) string { return "+" + name }

// survey finds the kinds of values in a column that has no declared type, as a computed one has none.
func (sqliteEngine) survey(name string) (string, func(string) (vec.Type, error)) {
	return "group_concat(DISTINCT nullif(typeof(" + name + "), 'null'))", func(kinds string) (vec.Type, error) {
		switch {
		case kinds == "integer":
			return vec.Int, nil
		case strings.Contains(kinds, "blob"):
			return vec.Bytes, nil
		case kinds == "" || strings.Contains(kinds, "text"):
			return vec.Text, nil
		}
		return vec.Double, nil
	}
}

func (sqliteEngine) declare(t vec.Type, _ bool) string {
	switch {
	case t.Kind == vec.KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Nested():
		return "TEXT"
	}
	return sqliteNames[t]
}

func (sqliteEngine) argument(v *vec.Vector, row int) (driver.Value, error) {
	switch v.Type.Kind {
	case vec.KindTimestampTZ:
		return v.String(row) + ":00", nil // SQLite's date functions want the offset's minutes
	case vec.KindDecimal:
		return sqliteNumber(v.String(row))
	}
	return plainArgument(v, row)
}

// sqliteNumber returns a decimal as the integer or the float that gives it back, which are all the numbers that SQLite has.
func sqliteNumber(text string) (driver.Value, error) {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole, nil
	}
	number, _ := strconv.ParseFloat(text, 64)
	if strconv.FormatFloat(number, 'f', -1, 64) != text {
		return nil, fmt.Errorf("SQLite has no number with all the digits of %s; cast it to text or to double", text)
	}
	return number, nil
}
