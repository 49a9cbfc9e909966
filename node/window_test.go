package node_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/workflow"
)

const windowRows = `t: {type: values, columns: {k: int, at: timestamp, x: int, f: double}, rows: [` +
	`[3, "2020-03-30 23:00:00", 3, 1], [1, "2020-02-29 12:00:00", 1, inf], [null, null, 4, 2], ` +
	`[2, "2020-03-31 01:00:00", null, nan], [5, "2020-04-02 00:00:00", null, 0.5], [null, null, 6, 4]]}`

// DuckDB gives the same answers.
func TestWindowAnswers(t *testing.T) {
	cases := [][3]string{
		{"k", "last_value(x ignore nulls)", "3 1 6 1 3 6"},
		{"k", "x - lag(x, 1, k ignore nulls)", "2 0 1   2"},
		{"k", "lag(x, 0, 9 ignore nulls)", "3 1 4   6"},
		{"k", "lead(x, -1, 2.5::int)", " 3  1 3 4"},
		{"k", "sum(f) over (rows 1 preceding)", "nan inf 2.5 nan 1.5 6.0"},
		{"k", "sum(x) over (range between 1 following and unbounded following)", "10 13 10 13 10 10"},
		{"k", "count(*) over (range 1.5 preceding)", "2 1 2 2 1 2"},
		{"k", "lag(k, x - 3, 9)", "3 3 5   3"},
		{"k", "nth_value(k, x)", "3 1 5   "},
		{"k", "ntile(x)", "2 1 3   6"},
		{"k", "count(distinct x % 3)", "2 1 2 1 2 2"},
		{"k desc", "ntile(4)", "1 2 3 2 1 4"},
		{"k", "median(x) over (rows 2 preceding)", "2.0 1.0 3.5 1.0 3.0 5.0"},
		{"at", "count(*) over (range interval 2 day preceding)", "1 1 2 2 2 2"},
		{"at", "count(f) over (range interval 1 month preceding)", "1 1 2 3 3 2"},
		{"k", "x / sum(x) over () > 0.25", "false false true   true"},
	}
	operators := windowRows
	for i, c := range cases {
		operators += fmt.Sprintf("\nw%d: {type: window, input: t, order_by: [%s], columns: {c: %q}}\nc%[1]d: {type: select, input: w%[1]d, columns: c}", i, c[0], c[1])
	}
	p := newProject(t, operators)
	p.run()
	for i, c := range cases {
		p.wantRows(fmt.Sprint("c", i), "c "+c[2])
	}
}

func TestWindowRefusals(t *testing.T) {
	p := newProject(t, windowRows+"\nw: {type: window, input: t, order_by: k, columns: {c: rank()}}")
	good := p.read("flow.yaml")
	for column, want := range map[string]string{
		"sum(x) over (partition by k)":                 "partition_by and order_by",
		"sum(x) over (order by k)":                     "partition_by and order_by",
		"sum(x) over (groups 1 preceding)":             "GROUPS is not supported",
		"sum(x) over (rows 1 following)":               "ends before it starts",
		"sum(x) over (rows -1 preceding)":              "at least 0",
		"sum(x) over (rows k preceding)":               "the same for every row",
		"sum(x) over (range -1 preceding)":             "neither negative nor null",
		"sum(x) over (range interval 1 day preceding)": "it is int",
		"sum(x ignore nulls)":                          "take IGNORE NULLS",
		"sum(lag(x))":                                  "a column of its own",
		"ntile(0)":                                     "at least 1",
		"rank() filter (x > 1)":                        "only an aggregate",
		"row_numbr()":                                  "row_number",
	} {
		p.write("flow.yaml", strings.Replace(good, "rank()", column, 1))
		flow, err := workflow.Load(p.path("flow.yaml"))
		if err == nil {
			_, err = p.client.Plan(p.Context(), flow, client.Options{})
		}
		p.wantIn(fmt.Sprint(err), want)
	}
	p.edit(`
		t: {type: range, count: 1}
		d: {type: derive, input: t, columns: {c: lag(i)}}
		a: {type: aggregate, input: t, columns: {c: sum(i) over ()}}`)
	_, err := p.try(client.Options{})
	p.wantIn(fmt.Sprint(err), "lag(i): a window function belongs", "sum(i) over (): a window function belongs")
}

func TestWindowFramesOverflowAloneAndAreInTheKey(t *testing.T) {
	p := newProject(t, `
		t: {type: values, columns: {x: int}, rows: [9223372036854775807, -1, 1, 9223372036854775806]}
		w: {type: window, input: t, columns: {x: sum(x) rows $n preceding, rises: x > lag(x)}}
		params: {n: 0}`)
	p.run()
	p.change("n: 0", "n: 1")
	p.run()
	p.wantRows("w", "x,rises 9223372036854775807, 9223372036854775806,false 0,false 9223372036854775807,true")
	p.change("n: 1", "n: 3")
	_, err := p.try(client.Options{})
	p.wantIn(fmt.Sprint(err), "column x: overflow")
}

func TestWindowDependsOnItsInputAlone(t *testing.T) {
	const window = "partition_by: g, order_by: k, columns: {n: row_number(), s: sum(i / 7) rows 90 preceding, m: max(n) range 1 preceding, l: lag(i)}"
	p := newProject(t, `
		r: {type: range, count: 3000}
		t: {type: derive, input: r, columns: {g: case when i % 3 = 0 then i % 50 end, k: i * 7 % 11}}
		loose: {type: distinct, input: t}
		none: {type: filter, input: t, where: i < 0}
		ordered: {type: window, input: t, `+window+`, view: true}
		narrow: {type: select, input: pruned, columns: l}
		pruned: {type: window, input: t, partition_by: g, order_by: k, columns: {n: rank(), l: lag(i)}}
		whole: {type: select, input: ordered, columns: l}
		unordered: {type: window, input: loose, `+window+`}
		empty: {type: window, input: none, `+window+`}`)
	var want string
	for _, o := range []client.Options{{Workers: 1}, {Workers: 4, BatchRows: 37}, {Workers: 3, BatchRows: 200, Memory: 64 << 10}} {
		o.NoCache = true
		if p.runWith(o); want == "" {
			want = strings.Join(strings.Fields(p.csv("ordered")), " ")
		}
		p.wantRows("ordered", want)
		p.wantRows("empty", "i,g,k,n,s,m,l")
		// Without an order the rows' values break ties, and i is the first of those.
		lines := strings.Fields(want)
		slices.Sort(lines[1:])
		p.wantSet("unordered", strings.Join(lines, " "))
		if p.csv("narrow") != p.csv("whole") {
			t.Error("pruning changed a column")
		}
	}
}
