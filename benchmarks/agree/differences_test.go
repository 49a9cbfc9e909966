package agree

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// difference is a row of the manual's table of differences, by its first cell, and a test for what it explains.
type difference struct {
	row      string
	explains func(c cell) bool
}

var differences = []difference{
	{"Integers", func(c cell) bool {
		return c.onlyDuckDBFails(`Overflow in \w+ of INT32|destination type INT32`) || c.is(`^list_sum`) && c.onlyRepriseFails(`out of range for int`)
	}},
	{"`null` alone", func(c cell) bool {
		return c.got == nil && c.want == nil && c.duckDB.typ == vec.Int && c.hasConstantNull()
	}},
	{"Decimals whose common type needs over 38 digits", func(c cell) bool {
		return tooLong(c.leafTypes()...) && c.is(`same|item|\[\$number|^\$number [<>=!]`)
	}},
	{"A value that would change in a common type", func(c cell) bool { return c.onlyRepriseFails(`would change as double`) }},
	{"−0 inside a list or struct", func(c cell) bool {
		return c.is(`^(greatest|least|list_m|\w+_sort)`) && c.reprise.typ.Nested() &&
			strings.ReplaceAll(spell(c.got), "-0", "0") == strings.ReplaceAll(spell(c.want), "-0", "0")
	}},
	{"Decimal to double", func(c cell) bool {
		return slices.ContainsFunc(c.operands, func(o operand) bool { return o.typ.Kind == vec.KindDecimal }) && near(c.got, c.want, 1e-15)
	}},
	{"A double just short of a decimal's limit, as `1e23` is for `decimal(23,0)`", func(c cell) bool {
		limit := math.Pow10(int(c.reprise.typ.Precision - c.reprise.typ.Scale))
		return c.is(`(as |::)decimal`) && c.duckDBRefuses() && holds(c.args, func(x float64) bool { return near(math.Abs(x), limit, 1e-15) })
	}},
	{"`round` and `trunc` of an int or decimal", func(c cell) bool {
		wraps := holds(c.args, func(x *big.Rat) bool { return x.Num().BitLen() >= 63 })
		return c.is(`^(round|trunc)\(\$number, `) && c.operands[0].typ != vec.Double && spell(c.args[1])[0] == '-' &&
			(wraps || failed(c.got) || spell(c.want) == "0")
	}},
	{"`round` and `trunc` of a double, with `digits` below 0", func(c cell) bool {
		return c.is(`^round\(.*, `) && c.want == 0.0 && holds(c.got, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
	}},
	{"Text with an offset cast to `timestamp`", func(c cell) bool {
		return c.is(`cast\(\$moment as (timestamp|date)\)`) && c.argIs(0, `\+\d\d:\d\d$`)
	}},
	{"Spaces around a boolean; non-ASCII text cast to bytes", func(c cell) bool {
		return c.duckDBRefuses() && (c.is(`as blob`) && c.argIs(0, `[^\x00-\x7f]`) || c.is(`as boolean`) && c.argIs(0, `^\s|\s$`))
	}},
	{"Text cast to a number or date", func(c cell) bool {
		return c.is(`cast\(.* as (date|time)`) && c.argIs(0, ` 24:00|:61:|\d $`) || c.is(`as decimal`) && c.argIs(0, `\d[eE]-\d`) && c.duckDBRefuses() ||
			c.is(`cast\(\$text as (bigint|double|decimal)`) && c.argIs(0, `^\x{a0}|\x{a0}$`) && c.duckDBRefuses()
	}},
	{"Intervals", func(c cell) bool {
		// DuckDB's least and greatest put a month above any number of days, as its arg_min does, although its < does not.
		has := func(parts string) bool {
			return slices.ContainsFunc(c.args, func(arg any) bool { return matches(parts, spell(arg)) })
		}
		return c.is(`^(least|greatest)\(`) && c.reprise.typ == vec.Interval && has(`^\{-?[1-9]`) && has(`^\{-?\d+ -?([3-9]\d|\d{3,}) `)
	}},
	{"Text cast to a list", func(c cell) bool { return c.is(`cast\(\$nested`) && c.argIs(0, `,]`) }},
	{"Order of evaluation, and constants that fail", func(c cell) bool {
		// DuckDB also casts the elements of the lists that an operand has passed over.
		return c.is(`^cast\(\$(ints|texts) `) && strings.HasPrefix(c.operands[0].text, "(") && c.onlyDuckDBFails(`Conversion Error`)
	}},
	{"Values as text", func(c cell) bool {
		fraction := slices.ContainsFunc(c.leafTypes(), func(t vec.Type) bool { return t.Scale > 0 && t.Scale == t.Precision })
		return c.reprise.typ == vec.Text && isValue(c.got) && (fraction || matches(`-nan|\(BC\)`, spell(c.want)))
	}},
	{"`substring` with a place or length beyond 32 bits", func(c cell) bool { return c.onlyDuckDBFails(`Substring \w+ outside of supported range`) }},
	{"Powers, logarithms and trigonometry", func(c cell) bool {
		return c.is(`^(pow|power|log|log2|log10|ln|exp|cbrt|a?(sin|cos|tan)h?|cot|atan2)\(| (\^|\*\*) `) && near(c.got, c.want, 1e-12)
	}},
	{"A group that a regular expression lacks; a stray `\\` in a replacement", func(c cell) bool { return c.onlyRepriseFails(`group|backslash`) }},
	{"A regular expression that is not valid", func(c cell) bool {
		return c.is(`\$regexp|#regexp`) && c.args[1] == "(" && (failed(c.got) || c.args[0] == nil)
	}},
	{"`regexp_extract_all` and `string_split_regex`", func(c cell) bool {
		return c.is(`^regexp_extract_all|^\w*split\w*\(.*regexp`) && (c.args[1] == nil || c.argIs(1, `^\^|^\\b$|\*$`))
	}},
	{"`strptime`", func(c cell) bool {
		return c.is(`strptime`) && (c.argIs(0, `Z$`) || c.argIs(0, `2023-02-29`) && c.duckDB.typ == vec.TimestampTZ && !isValue(c.got))
	}},
	{"`make_timestamp` with a `second` below 0", func(c cell) bool {
		return c.is(`^make_timestamp`) && failed(c.got) && holds(c.args[len(c.args)-1], func(second float64) bool { return second < 0 })
	}},
	{"`array_to_string` with a null separator", func(c cell) bool { return c.is(`^array_to_string`) && c.args[1] == nil && c.got == nil }},
	{"`list_distinct` and `list_unique`", func(c cell) bool {
		return c.is(`_distinct\(`) && slices.Equal(sorted(c.got), slices.Compact(sorted(c.want))) || c.is(`^list_unique`) && holds(c.args, math.IsNaN)
	}},
	{"`try_cast` between types that never cast; `true` to `decimal(1,1)`", func(c cell) bool { return c.is(`\$bool as decimal\(19,19\)`) && c.args[0] == true }},
	{"`isoyear` in `date_trunc`, `date_diff` and `date_sub`", func(c cell) bool { return c.is(`^date_?(trunc|diff|sub)\('isoyear'`) && failed(c.got) }},
	{"Decades, centuries and millennia before year 1, in `date_trunc` and `date_diff`", func(c cell) bool {
		return c.is(`^date_?(trunc|diff)\('(decade|century|millennium)'`) && c.hasYearBefore(1)
	}},
	{"`%n` in `strftime`", func(c cell) bool { return c.is(`^strftime.*%n`) }},
	{"Years before 1 or after 9999", func(c cell) bool {
		return holds(c.args, func(t time.Time) bool { return t.Year() < 1 || t.Year() > 9999 }) && (c.hasZone() || c.is(`^strftime|diff\('quarter`))
	}},
	{"`date_diff('yearweek', …)` of a `timestamptz`", func(c cell) bool { return c.is(`^date_?diff\('yearweek'`) && c.hasZone() }},
	{"Calculating with a `timestamptz`", func(c cell) bool {
		monthEnd := holds(c.args, func(t time.Time) bool { return t.AddDate(0, 0, 1).Day() == 1 })
		fine := holds(c.args, func(t time.Time) bool { return t.Nanosecond()%1e6 != 0 })
		return c.hasZone() && (fine && c.is(`^date_?sub`) || monthEnd && c.is(`^date_?sub\('(month|quarter|year|decade|century|millennium)`) ||
			c.is(`epoch`) && near(c.got, c.want, 1e-12) || holds(c.args, func(p vec.Period) bool { return p.Months != 0 && p.Micros != 0 }))
	}},
	{"Intervals", func(c cell) bool { return c.is(`^(greatest|least)`) && c.reprise.typ == vec.Interval }},
	{"Dates beyond the [limit](#limits)", func(c cell) bool {
		return failed(c.got) && holds(c.want, func(t time.Time) bool { return t.Year() > 292_000 || t.Year() < -290_000 })
	}},
	{"`printf`", func(c cell) bool {
		return c.is(`^printf|^format`) && holds(c.args, func(x float64) bool { return math.Abs(x) > 1e17 && !math.IsInf(x, 0) })
	}},
	{"A sum of decimals with over 38 digits", func(c cell) bool { return c.is(`^list_sum`) && c.onlyRepriseFails(`out of range for decimal\(38`) }},
	{"JSON", func(c cell) bool { return c.is(`^json_valid`) && c.got == false && c.argIs(0, `(?i)nan|inf`) }},
	{"Time zones", func(c cell) bool { return c.is(`\$zone`) && c.hasYearBefore(1970) }},
	{"Date parts, flags, formats, sort orders, a bucket's width", func(c cell) bool {
		return c.hasConstantNull() && c.onlyRepriseFails(`must be a constant|format must be text`)
	}},
}

// cell is a row of a trial in which the engines differ.
type cell struct {
	*trial
	args      []any
	got, want any
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

func (c cell) is(form string) bool { return matches(form, c.form) }

func (c cell) argIs(i int, pattern string) bool {
	return holds(c.args[i], func(text string) bool { return matches(pattern, text) })
}

func (c cell) hasZone() bool {
	return c.reprise.typ == vec.TimestampTZ || slices.Contains(c.leafTypes(), vec.TimestampTZ)
}

func (c cell) onlyDuckDBFails(message string) bool {
	return failed(c.want) && matches(message, spell(c.want))
}

func (c cell) onlyRepriseFails(message string) bool {
	return failed(c.got) && matches(message, spell(c.got))
}

// duckDBRefuses reports whether only DuckDB's cast failed, or gave null in place of failing.
func (c cell) duckDBRefuses() bool {
	return isValue(c.got) && (failed(c.want) || c.want == nil && c.is(`^try_`))
}

func (c cell) hasConstantNull() bool {
	for i, o := range c.operands {
		if o.constant && c.args[i] == nil {
			return true
		}
	}
	return false
}

func (c cell) hasYearBefore(year int) bool {
	return holds(c.args, func(t time.Time) bool { return t.Year() < year })
}

// leafTypes returns the operands' types, with lists and structs taken apart.
func (c cell) leafTypes() []vec.Type {
	types := each(c.operands, func(o operand) vec.Type { return o.typ })
	for i := 0; i < len(types); i++ {
		types = append(types, types[i].Fields().Types()...)
	}
	return only(types, func(t vec.Type) bool { return !t.Nested() })
}

func sorted(list any) []string {
	elements, _ := list.([]any)
	return slices.Sorted(slices.Values(each(elements, spell)))
}

// near reports whether two values are doubles within a relative distance.
func near(a, b any, distance float64) bool {
	x, okX := a.(float64)
	y, okY := b.(float64)
	return okX && okY && math.Abs(x/y-1) <= distance
}
