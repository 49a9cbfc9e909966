package databasetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const everyType = `rows:
  type: values
  columns: {id: int, b: boolean, i: int, f: double, d: "decimal(12,3)", w: "decimal(38,10)", s: text, x: bytes, day: date, ts: timestamp, tz: timestamptz, t: time, span: interval}
  rows:
    - [1, true, 9223372036854775807, 1.7976931348623157e308, -999999999.999, WIDE, "tab\t, line\n\r, \\N \\ '\" é 😀 ", '\x00\xFF\x5C', 9999-12-31, 9999-12-31 23:59:59.999999, 2040-02-29 01:02:03.000004+05, 23:59:59.999999, 1 year 2 months -3 days 04:05:06.7]
    - [2, false, -9223372036854775808, 5e-324, 0.001, -0.0000000001, "", "", 1000-01-01, 1969-12-31 23:59:59.5, 1970-01-01 00:00:00+00, "00:00:00", "-00:00:01"]
    - [3, null, null, null, null, null, null, null, null, null, null, null, null]
    - [4, true, 0, 0.1, 7, 1000000, "007", "1", 2024-02-29, 2024-02-29 00:00:00, 2024-02-29 00:00:00+00, "12:00:00", 3 days]
  view: true
`

func TestEveryTypeThereAndBack(t *testing.T) {
	on(t, func(p *project) {
		wide, types := "1234567890123456789012345678.0123456789", "{}"
		switch p.engine {
		case mysql:
			types = "{tz: timestamptz, span: interval}"
		case sqlite:
			p.fails(strings.Replace(everyType, "WIDE", wide, 1)+"w: {type: write_database, input: rows, url: URL, table: t}", "cast it to text")
			wide = "12345.0123456789"
		}
		p.run(strings.Replace(everyType, "WIDE", wide, 1) + "w: {type: write_database, input: rows, url: URL, table: t}")
		want, wantTypes := p.shown("rows")
		p.run("t: {type: read_database, url: URL, table: t, types: " + types + "}\nout: {type: sort, input: t, by: id}")
		if got, gotTypes := p.shown("out"); len(want) != 4 || !slices.Equal(got, want) || gotTypes != wantTypes {
			p.Errorf("wrote %s\n%s\nread %s\n%s", wantTypes, strings.Join(want, "\n"), gotTypes, strings.Join(got, "\n"))
		}
		p.holds("SELECT d, s FROM t WHERE id = 4 AND d > 6.5 AND day > '2024-02-28'", map[bool]string{true: "7|007", false: "7.000|007"}[p.engine == sqlite])
	})
}

func TestListsAndStructs(t *testing.T) {
	on(t, func(p *project) {
		p.run(`rows: {type: sql, query: "select ['a\"\\,{', null, 'NULL', ''] as l, [1.50, null] as d, ['\\x00'::blob] as x, []::int[] as e, {'a': [1], 'b': 'x'} as s"}
w: {type: write_database, input: rows, url: URL, table: t}`)
		want := `{"l":"[\"a\\\"\\\\,{\",null,\"NULL\",\"\"]","d":"[1.50,null]","x":"[\"\\\\x00\"]","e":"[]","s":"{\"a\":[1],\"b\":\"x\"}"}`
		if p.engine == postgres {
			want = `{"l":["a\"\\,{",null,"NULL",""],"d":[1.50,null],"x":["\\x00"],"e":[],"s":"{\"a\": [1], \"b\": \"x\"}"}`
		}
		p.gives("out: {type: read_database, url: URL, table: t}", want)
		p.fails("out: {type: read_database, url: URL, table: t, types: {s: struct(b text)}}", "JSON functions")
	})
}

// ownTypes has, by engine, a column's type, a literal, and its value as JSON. A value that begins with ! is a part of an
// error, and is followed by the column's text.
var ownTypes = map[string][][3]string{
	postgres: {
		{"smallint", "-32768", "-32768"}, {"integer", "-1", "-1"}, {"oid", "4294967295", "4294967295"}, {"real", "0.5", "0.5"},
		{"float8", "'-Infinity'", `"-inf"`}, {"float8", "'NaN'", `"nan"`}, {"numeric", "1.250", "1.250"}, {"numeric(3,-2)", "12345", "12300"},
		{"numeric(2,4)", "0.0012", "0.0012"}, {"numeric(60,1)", "1.5", "1.5"}, {"money", "12.5", "12.50"}, {"char(3)", "'a'", `"a"`},
		{"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`}, {"jsonb", `'{"a":1}'`, `"{\"a\": 1}"`},
		{"inet", "'10.0.0.1'", `"10.0.0.1"`}, {"int4range", "'[1,3)'", `"[1,3)"`}, {"timetz", "'01:00+02'", `"01:00:00+02"`}, {"bit(3)", "B'101'", `"101"`},
		{"time", "'24:00'", `"24:00:00"`}, {"int[]", "'[2:3]={1,NULL}'", "[1,null]"}, {"date[]", "'{2024-02-29}'", `["2024-02-29"]`},
		{"numeric[]", "'{1.5,2}'", `["1.5","2"]`}, {"jsonb[]", `'{"1"}'`, `["1"]`}, {"mood", "'glad'", `"glad"`}, {"price", "3", "3.00"},
		{"int[]", "'{{1},{2}}'", "!several dimensions|{{1},{2}}"}, {"date", "'infinity'", "!infinite|infinity"},
		{"timestamptz", "'-infinity'", "!infinite|-infinity"}, {"numeric(5,1)", "'NaN'", "!NaN|NaN"},
		{"numeric", "1e40", "!not a valid decimal|1" + strings.Repeat("0", 40)},
	},
	mysql: {
		{"tinyint", "-128", "-128"}, {"int unsigned", "4294967295", "4294967295"}, {"bigint unsigned", "18446744073709551615", "18446744073709551615"},
		{"float", "16777215", "16777215.0"}, {"decimal(65,2)", "1.5", "1.50"}, {"year", "2024", "2024"}, {"bit(10)", "b'1000000001'", "513"},
		{"enum('a','b')", "'b'", `"b"`}, {"set('a','b')", "'a,b'", `"a,b"`}, {"varchar(5) character set latin1", "'é'", `"é"`},
		{"binary(2)", "'a'", `"a\\x00"`}, {"timestamp(3) null", "from_unixtime(1.5)", `"1970-01-01T00:00:01.5Z"`}, {"boolean", "true", "true"},
		{"boolean", "2", "!not a valid boolean|2"}, {"date", "'0000-00-00'", "!not a valid date|0000-00-00"}, {"time", "'-30:00:00'", "!not a valid time|-30:00:00"},
	},
	sqlite: {
		{"", "1", "1"}, {"", "1.5", "1.5"}, {"", "'007'", `"007"`}, {"", "x'00'", `"\\x00"`}, {"numeric", "2.5", "2.5"}, {"numeric(10, 2)", "2.5", "2.50"},
		{"unsigned big int", "5", "5"}, {"nvarchar(10)", "5", `"5"`}, {"double precision", "2", "2.0"}, {"bool", "1", "true"},
		{"datetime", "'2024-02-29T01:02:03Z'", `"2024-02-29T01:02:03"`}, {"date", "'2024-02-29'", `"2024-02-29"`},
		{"integer", "''", "!not a valid int|"}, {"integer", "1.5", "!not a valid int|1.5"}, {"datetime", "1700000000", "!not a valid timestamp|1700000000"},
		{"date", "'2024-02-29 10:00:00'", "!not a valid date|2024-02-29 10:00:00"}, {"decimal(5,2)", "1.005", "!not a valid decimal|1.005"},
	},
}

func TestTheDatabasesOwnTypes(t *testing.T) {
	on(t, func(p *project) {
		if p.engine == postgres {
			p.exec("CREATE TYPE mood AS ENUM ('glad')", "CREATE DOMAIN price AS numeric(6,2)")
		}
		var columns, values, want []string
		for i, c := range ownTypes[p.engine] {
			words, text, _ := strings.Cut(c[2], "|")
			if !strings.HasPrefix(words, "!") {
				columns, values, want = append(columns, fmt.Sprintf("c%d %s", i, c[0])), append(values, c[1]), append(want, fmt.Sprintf(`"c%d":%s`, i, c[2]))
				continue
			}
			p.exec(fmt.Sprintf("CREATE TABLE t%d (c %s)", i, c[0]), fmt.Sprintf("INSERT INTO t%d VALUES (%s)", i, c[1]))
			p.fails(fmt.Sprintf("out: {type: read_database, url: URL, table: t%d}", i), words[1:])
			p.gives(fmt.Sprintf("out: {type: read_database, url: URL, table: t%d, types: {c: text}}", i), `{"c":`+quoted(text)+"}")
		}
		p.exec("CREATE TABLE t ("+strings.Join(columns, ", ")+")", "INSERT INTO t VALUES ("+strings.Join(values, ", ")+")")
		p.gives("out: {type: read_database, url: URL, table: t}", "{"+strings.Join(want, ",")+"}")
	})
}

func TestComputedColumnsKeepTheirDigits(t *testing.T) {
	on(t, func(p *project) {
		p.exec("CREATE TABLE t (a decimal(10,2), r real)", "INSERT INTO t VALUES (0.25, 2.7), (1.5, 1)")
		p.gives("out: {type: read_database, url: URL, query: 'select sum(a) as total, count(*) as n from t'}", `{"total":1.75,"n":2}`)
		p.gives("t: {type: read_database, url: URL, table: t}\nf: {type: filter, input: t, where: r = 2.7}\nout: {type: select, input: f, columns: a}", `{"a":0.25}`)
	})
}
