package testkit

import (
	"math/rand/v2"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Awkward holds, for a type of each kind and layout, values that code tends to get wrong. Each list is in ascending
// order, and each value is spelled as vec.Vector.Format spells it.
var Awkward = []struct {
	Type   vec.Type
	Values []string
}{
	{vec.Boolean, []string{"false", "true"}},
	{vec.Int, []string{"-9223372036854775808", "-1", "0", "1", "2", "9007199254740993", "9223372036854775807"}},
	{vec.Double, []string{"-inf", "-1.5", "-0.0", "0.0", "5e-324", "0.1", "100.0", "1e+16", "inf", "nan"}},
	{vec.Decimal(5, 2), []string{"-999.99", "-0.01", "0.00", "0.50", "12.00"}},
	{vec.Decimal(38, 3), []string{"-99999999999999999999999999999999999.999", "-0.001", "0.000", "18446744073709551.616"}},
	{vec.Text, []string{"", "\x00", "\x01", "a", "a\x00", "a long text that outgrows a key's prefix", "a long text that outgrows a key's prefix too", "é"}},
	{vec.Bytes, []string{"", `\x00`, `a\x5C`, `\xFF`}},
	{vec.Date, []string{"0001-01-01", "1969-12-31", "1970-01-01", "2024-02-29"}},
	{vec.Timestamp, []string{"1969-12-31 23:59:59.999999", "2024-02-29 12:00:00"}},
	{vec.TimestampTZ, []string{"1970-01-01 00:00:00+00", "2024-02-29 12:00:00.5+00"}},
	{vec.Time, []string{"00:00:00", "09:30:00.000001", "23:59:59.999999"}},
	{vec.Interval, []string{"00:00:00", "00:00:00.001", "1 day", "24:00:00", "1 month", "30 days", "45 days", "1 year 2 months 3 days 100:00:00"}},
	{vec.List(vec.Text), []string{"[]", "['']", "['', a]", `[a, 'it\'s']`, "[a, NULL]", "['null']", "[NULL]"}},
	{
		vec.Struct(vec.Schema{{Name: "a b", Type: vec.List(vec.Double)}, {Name: "at", Type: vec.Timestamp}}),
		[]string{"{'a b': [-0.0], 'at': NULL}", "{'a b': [0.0], 'at': NULL}", "{'a b': [nan], 'at': '2024-02-29 12:00:00'}", "{'a b': NULL, 'at': NULL}"},
	},
}

// Vector parses values of a type. NULL is a null.
func Vector(t vec.Type, values ...string) *vec.Vector {
	v := vec.New(t, 0)
	for _, value := range values {
		if value == "NULL" {
			v.AppendNull()
		} else if err := v.AppendParsed([]byte(value)); err != nil {
			panic(err)
		}
	}
	return v
}

// AwkwardSchema has a column for each element of Awkward, named after its type.
func AwkwardSchema() vec.Schema {
	var schema vec.Schema
	for _, a := range Awkward {
		schema = append(schema, vec.Field{Name: a.Type.String(), Type: a.Type})
	}
	return schema
}

// AwkwardBatch draws rows of AwkwardSchema. Columns may have nulls, and text may be coded with repeated entries.
func AwkwardBatch(random *rand.Rand, rows int) *vec.Batch {
	b := &vec.Batch{Rows: rows}
	for _, a := range Awkward {
		pool := Vector(a.Type, a.Values...)
		pool.Append(Vector(a.Type, a.Values...))
		if random.IntN(2) == 0 {
			pool.AppendNull()
		}
		picks := make([]int32, rows)
		for i := range picks {
			picks[i] = random.Int32N(int32(pool.Len))
		}
		v := pool.Gather(picks)
		if a.Type.Layout() == vec.LayoutBytes && random.IntN(2) == 0 {
			v.Codes, v.Offsets, v.Bytes = picks, pool.Offsets, pool.Bytes
		}
		b.Cols = append(b.Cols, v)
	}
	return b
}

// Rows spells each row of some batches. A column that a batch lacks is left out.
func Rows(batches ...*vec.Batch) []string {
	var rows []string
	for _, b := range batches {
		for i := range b.Rows {
			row := ""
			for _, col := range b.Cols {
				if col != nil {
					row += col.String(i) + "|"
				}
			}
			rows = append(rows, row)
		}
	}
	return rows
}
