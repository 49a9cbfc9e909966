package agree

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// domain is a type and the values that are drawn for it.
type domain struct {
	// family is shared by the domains that can be compared with each other.
	family string
	typ    vec.Type
	// ordinary is SQL that makes a value of a whole number n.
	ordinary string
	awkward  []string
}

var (
	pair     = vec.Struct(vec.Schema{{Name: "a", Type: vec.Int}, {Name: "b", Type: vec.Text}})
	instants = []string{
		"1970-01-01 00:00:00", "1969-12-31 23:59:59.999999", "2024-02-29 12:30:45.5", "2024-01-31 00:00:00", "2021-01-03 23:59:59",
		"2024-03-10 02:30:00", "2024-03-10 07:00:00", "2024-10-27 01:30:00", "2024-11-03 01:30:00.000001", "2000-12-31 12:00:00",
		"1900-03-01 00:00:00.001", "1582-10-10 06:00:00", "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999",
	}
)

var domains = []domain{
	{"flag", vec.Boolean, "n % 2 = 0", []string{"true", "false"}},
	{"number", vec.Int, "n - 5", strings.Fields(`0 1 -1 2 -7 10 255 2147483647 -2147483648 4294967296 9007199254740993
		9223372036854775807 -9223372036854775807 -9223372036854775808`)},
	{"number", vec.Double, "(n - 10) / 2", strings.Fields(`0 -0.0 1 -1 0.5 -0.5 1.5 2.5 0.1 -123.456 1e-7 1e15 1e22 9007199254740992
		9223372036854775808 nan inf -inf 5e-324 1.7976931348623157e308 -1.7976931348623157e308`)},
	{"number", vec.Decimal(4, 1), "(n % 1000 - 10) * 0.5", strings.Fields(`0 1 -1 0.1 0.5 -0.5 2.5 99.9 999.9 -999.9`)},
	{"number", vec.Decimal(18, 3), "(n - 20) * 0.25", strings.Fields(`0 1 -1 0.001 -0.005 1.5 2.675 2147483647.5
		999999999999999.999 -999999999999999.999`)},
	{"number", vec.Decimal(38, 10), "(n - 40) * 0.125", strings.Fields(`0 1 -1 0.0000000001 -2.5 0.1 9223372036854775807.5
		-9223372036854775808 1844674407.3709551616 9999999999999999999999999999.9999999999 -9999999999999999999999999999.9999999999`)},
	{"text", vec.Text, "'word ' || n", []string{
		"", " ", "a", "A", "ab", "abc", "a,b,,c", "  padded  ", "aaa", "%", "a_c", `back\slash`, "it's", `"quoted"`, "two\nlines", "tab\t",
		"cr\r\nlf", "NULL", "é", "e\u0301", "Größe", "İı", "ǅ", "日本語", "🙂", "\u00a0x\u00a0", "=1+1", "007", "-12", "1.5", "1e3", "true",
		"2024-02-29", "2024-02-29 10:00:00", "[1, 2]", "a long text that shares its beginning: 1", "a long text that shares its beginning: 2",
	}},
	{"bytes", vec.Bytes, "'b' || n", []string{"", "a", "ab", `\x00`, `\x00\x00`, `a\x00`, `\x01`, `\xFF`, `\xFF\xFE`, `\xC3\xA9`, `\x22\x2C\x0A\x5C`}},
	{"time", vec.Date, "date '2023-12-25' + n::integer", strings.Fields(`1970-01-01 1969-12-31 2024-02-29 2024-01-31 2023-02-28
		2021-01-03 2024-12-30 2000-12-31 1900-03-01 1582-10-10 0001-01-01 9999-12-31`)},
	{"time", vec.Timestamp, "timestamp '2023-12-25' + to_hours(n * 12)", instants},
	{"time", vec.TimestampTZ, "timestamp '2023-12-25' + to_hours(n * 8)", instants},
	{"clock", vec.Time, "time '00:00' + to_minutes(n * 47)", strings.Fields("00:00:00 00:00:00.000001 09:05:00 12:00:00.5 23:59:59.999999")},
	// Parquet holds all of these. The vocabulary "span" has the others.
	{"interval", vec.Interval, "to_days((n % 50)::integer) + to_hours(n % 31)", []string{
		"00:00:00", "00:00:00.001", "1 day", "24:00:00", "1 month", "30 days", "720:00:00", "1 year", "365 days", "1 year 2 months 3 days 04:05:06.7",
	}},
	{"ints", vec.List(vec.Int), "[n, n % 3]", []string{
		"[]", "[NULL]", "[0]", "[1]", "[1, NULL]", "[1, 2]", "[NULL, 1]", "[3, 1, 2, 1]", "[-9223372036854775808, 9223372036854775807]",
	}},
	{"doubles", vec.List(vec.Double), "[n / 4]", []string{"[]", "[0]", "[-0.0]", "[nan]", "[nan, NULL]", "[inf, -inf, 0.1]"}},
	{"texts", vec.List(vec.Text), "['w' || n]", []string{
		"[]", "['']", "['', '']", "[NULL]", "['NULL']", "[a]", "[a, b]", "[ab]", "['a, b', ' c']", "[é, NULL, 🙂]",
	}},
	{"pair", pair, "{a: n, b: 'w' || n % 3}", []string{
		"{a: NULL, b: NULL}", "{a: 1, b: NULL}", "{a: NULL, b: x}", "{a: 1, b: ''}", "{a: 1, b: é}", "{a: -1, b: 'x, y'}",
	}},
	{"pairs", vec.List(pair), "[{a: n, b: 'w'}]", []string{"[]", "[NULL]", "[{a: NULL, b: NULL}]", "[{a: 1, b: x}, NULL, {a: 2, b: ''}]"}},
}

// mix says how a column's rows are drawn. The shares are in thousandths, and the other rows are ordinary.
type mix struct {
	// skewed rows all have one awkward value.
	null, awkward, skewed int
	// variety is how many ordinary values there are.
	variety int
}

// draw returns DuckDB's SQL for a column of random values, over rows that are numbered in a column i.
func (d domain) draw(r *rand.Rand, m mix) string {
	random := func(below int) string { return fmt.Sprintf("(hash(i + %d) %% %d)::bigint", r.Int64N(1<<60), below) }
	value := func(text string) string { return literal(text, d.typ) }
	return fmt.Sprintf("case when %[1]s < %d then null when %[1]s < %[3]d then [%s][1 + %s] when %[1]s < %[6]d then %s else %s end",
		random(1000), m.null,
		m.null+m.awkward, commas(d.awkward, value), random(len(d.awkward)),
		m.null+m.awkward+m.skewed, value(pick(r, d.awkward...)),
		fmt.Sprintf("[cast(%s as %s) for n in [%s]][1]", d.ordinary, sqlType(d.typ), random(m.variety)))
}

func isTime(t vec.Type) bool {
	return t == vec.Date || t == vec.Timestamp || t == vec.TimestampTZ
}

// related reports whether values of two types can be compared.
func related(a, b vec.Type) bool {
	return a == b || a.Numeric() && b.Numeric() || isTime(a) && isTime(b)
}

// tooLong reports whether the common type of some ints and decimals needs over 38 digits.
func tooLong(types ...vec.Type) bool {
	var whole, scale uint8
	for _, t := range types {
		if t == vec.Int {
			t = vec.Decimal(19, 0)
		}
		whole, scale = max(whole, t.Precision-t.Scale), max(scale, t.Scale)
	}
	return whole+scale > vec.MaxDigits
}
