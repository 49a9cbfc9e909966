package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

const awkward = `
	t: {type: values, columns: {g: text, y: int, k: text, n: int}, rows: [[a, 10, x, 1], [a, 9, g, 2], [b, null, x, 3], [b, 10, null, 4], [c, -1, X, null], [null, 9, g, 5]]}
`

func TestPivot(t *testing.T) {
	p := newProject(t, awkward)
	for settings, want := range map[string]string{
		"on: y, group_by: g, columns: {s: sum(n)}":                       "g,-1,10,9 ,,,5 a,,1,2 b,,4, c,,,",
		"on: k, group_by: g, columns: {s: count(n) + 1}":                 "g,X,g_1,x_1 ,1,2,1 a,1,2,2 b,1,1,2 c,1,1,1",
		"on: k, group_by: [], columns: {a: median(n), b: first(y)}":      "X_a,X_b,g_a,g_b,x_a_1,x_b_1 ,-1,3.5,9,2.0,10",
		"on: [y, k], group_by: [], columns: {c: count(*)}":               "-1_X,-1_g,-1_x_1,10_X,10_g,10_x_1,9_X,9_g,9_x_1 1,0,0,0,0,1,0,2,0",
		"on: y, columns: {s: max(n) filter (where k <> 'g')}":            "g,-1,10,9 ,,, a,,1, b,,, c,,,",
		"on: g, group_by: g, columns: {s: count(distinct y)::text || g}": "g,a,b,c ,,, a,2a,0a,0a b,0b,1b,0b c,0c,0c,1c",
	} {
		p.edit(awkward + "p: {type: pivot, input: t, " + settings + "}")
		p.run()
		p.wantSet("p", want)
	}
}

func TestAPivotsColumnsFollowItsData(t *testing.T) {
	p := newDays(t, `
		days: {type: read_csv, path: days/*.csv}
		wide: {type: pivot, input: days, on: g, columns: {total: sum(n)}}
		twice: {type: derive, input: wide, columns: {a: a * 2}}`)
	p.wantRows("twice", "a,b 24,120")
	p.wantRan(p.run(), "")
	p.change("a * 2", "a * 3")
	p.wantRan(p.run(), "twice")
	p.write("days/7.csv", "g,n\nc,7\n")
	p.wantRead(p.run(), 1, "1 of 4 files is new")
	p.wantRows("twice", "a,b,c 36,120,7")
}

func TestAPivotWithoutValuesOrWithTooMany(t *testing.T) {
	const flow = "a: {type: range, count: %d}\nb: {type: derive, input: a, columns: {k: %s}}\np: {type: pivot, input: b, on: k, columns: {n: %s}, group_by: [%s]}"
	p := newProject(t, fmt.Sprintf(flow, 2, "null::int", "count(*)", "i"))
	p.run()
	p.wantSet("p", "i 0 1")
	p.edit(fmt.Sprintf(flow, 1, `"''"`, "count(*)", "i"))
	p.run()
	p.wantSet("p", "i,'' 0,1")
	p.edit(fmt.Sprintf(flow, 0, "i", "count(*)", ""))
	p.wantRefusal("would have no column")
	p.edit(fmt.Sprintf(flow, 10_001, "i", "count(*)", ""))
	p.wantRefusal("operator p", "more than 10000 columns")
	p.edit(fmt.Sprintf(flow, 1, "i", "i", "i"))
	p.wantRefusal("needs an aggregate function")
	p.edit(fmt.Sprintf(flow, 10_000, "i", "count(*)", ""))
	p.run()
	p.wantLines("p", false, []string{strings.Repeat("1,", 9999) + "1"})
}

func TestUnpivotUndoesAPivotUnderAnyBudget(t *testing.T) {
	var want []string
	for i := range 5000 {
		want = append(want, fmt.Sprintf("%d,%d,v%d", i/3, i%4, i))
	}
	for _, o := range []client.Options{{Workers: 2}, {Workers: 3, BatchRows: 50, Memory: 30_000}} {
		p := newProject(t, `
			a: {type: range, count: 5000}
			long: {type: derive, input: a, columns: {g: i // 3, k: i % 4}}
			wide: {type: pivot, input: long, on: k, columns: {v: max('v' || i)}}
			again: {type: unpivot, input: wide, columns: [0, 1, 2, 3]}`)
		p.wantSpilled(p.runWith(o), o.Memory > 0, "wide")
		p.wantLines("again", false, want)
	}
}

func TestUnpivot(t *testing.T) {
	const wide = "t: {type: values, columns: {a: int, name: text, b: double, c: int}, rows: [[1, x, 0.5, 7], [null, y, null, 8], [3, z, null, 9]]}\n"
	p := newProject(t, wide)
	for settings, want := range map[string]string{
		"columns: [b, a]": "name,c,name_1,value x,7,b,0.5 x,7,a,1.0 z,9,a,3.0",
		"columns: [a, c], name: k, value: v, keep_nulls: true": "name,b,k,v x,0.5,a,1 x,0.5,c,7 y,,a, y,,c,8 z,,a,3 z,,c,9",
	} {
		p.edit(wide + "u: {type: unpivot, input: t, " + settings + "}")
		p.runWith(client.Options{Workers: 2, BatchRows: 1})
		p.wantRows("u", want)
	}
	p.edit(wide + "u: {type: unpivot, input: t, columns: [a, name]}")
	p.wantRefusal(`column "name" is text, and those before it are int`)
}

func TestExpressionsInGroupBy(t *testing.T) {
	const sales = "t: {type: values, columns: {r: text, day: date, n: int}, rows: [[a, 2024-01-05, 1], [a, 2024-01-20, 2], [a, 2024-02-01, 4], [b, null, 8]]}\n"
	p := newProject(t, sales)
	for settings, want := range map[string]string{
		`group_by: [r, {m: "strftime(day, '%Y-%m')"}], columns: {s: sum(n)}`:        "r,m,s a,2024-01,3 a,2024-02,4 b,,8",
		"group_by: n//$size, columns: {from: n // $size * 4, c: count(*)}":          "n // $size,from,c 0,0,2 1,4,1 2,8,1",
		"group_by: {day: month(day)}, columns: {next: day + 1, earliest: min(day)}": "day,next,earliest ,, 1,2,2024-01-05 2,3,2024-02-01",
	} {
		p.edit(sales + "g: {type: aggregate, input: t, " + settings + "}\nparams: {size: 4}")
		p.run()
		p.wantSet("g", want)
	}
	for settings, want := range map[string]string{
		"group_by: [r, {r: n}]":                `"r" is named twice`,
		"group_by: 1":                          "groups nothing",
		"group_by: dya":                        `did you mean "day"`,
		"group_by: [left(r, 1)]":               "needs quotes",
		"group_by: sum(n)":                     "an aggregate belongs",
		"group_by: r::int":                     "key cast(r as int)",
		"group_by: n % 2, columns: {x: n + 1}": "group_by",
	} {
		p.edit(sales + "g: {type: aggregate, input: t, " + settings + "}")
		p.wantRefusal(want)
	}
}
