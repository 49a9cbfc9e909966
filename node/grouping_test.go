package node_test

import (
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/vec"
)

const readings = `in: {type: values, columns: {g: text, x: int, t: text}, rows: [[a, 4, p], [a, null, q], [b, 7, r], [a, 1, null], [a, 4, s], [a, 9, p], [c, null, null]]}`

// The answers are DuckDB's on one thread, where it too takes rows in their order, except that it casts a row that a
// filter turns away.
func TestAggregateFunctions(t *testing.T) {
	for call, want := range map[string]string{
		"count(*) filter (where x > 3)":              "3|1|0",
		"sum(distinct x) filter (where t <> 'q')":    "13|7|",
		"sum(10 // cast(t as int)) filter (x > 100)": "||",
		"count_if(x > 3)":                            "3|1|",
		"bool_and(x > 1) || bool_or(x > 8)":          "falsetrue|truefalse|",
		"stddev(x)":                                  "3.3166247903554||",
		"var_pop(x)":                                 "8.25|0.0|",
		"median(x)":                                  "4.0|7.0|",
		"median(distinct x * 1.01)":                  "4.04|7.07|",
		"median(t)":                                  "p|r|",
		"quantile_cont(x, 0.9)":                      "7.500000000000001|7.0|",
		"quantile_cont(x * 0.01, 0.9)":               "0.07|0.07|",
		"quantile_cont(date '2024-01-01' + x, 0.25)": "2024-01-04 06:00:00|2024-01-08 00:00:00|",
		"quantile_disc(x, 0.76)":                     "9|7|",
		"arg_min(t, x)":                              "p|r|",
		"arg_max(x, t)":                              "4|7|",
		"first(t order by x)":                        "|r|",
		"last(x) filter (where t < 's')":             "9|7|",
		"any_value(t order by x)":                    "p|r|",
		"string_agg(t, '-')":                         "p-q-s-p|r|",
		"string_agg(t, '' order by x desc)":          "ppsq|r|",
		"string_agg(distinct t, '' order by t desc)": "sqp|r|",
		"list(x order by x nulls first)":             `"[NULL, 1, 4, 4, 9]"|[7]|[NULL]`,
		"list(t) filter (where x = 4)":               `"[p, s]"||`,
	} {
		p := newProject(t, readings+"\ng: {type: aggregate, input: in, group_by: g, columns: {v: \""+call+"\"}}")
		p.runWith(client.Options{Workers: 3, BatchRows: 2})
		var got []string
		for _, line := range p.lines("g", false) {
			got = append(got, line[len("a,"):])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s gave %q, want %s", call, got, want)
		}
	}
}

func TestAggregateCallsAreChecked(t *testing.T) {
	for call, want := range map[string]string{
		"quantile_cont(x, 2)":                    "from 0 to 1",
		"quantile_cont(x, x)":                    "a constant",
		"quantile_cont(t, 0.5)":                  "quantile_disc takes any type",
		"string_agg(t, t)":                       "the separator must be constant",
		"string_agg(distinct t, '' order by x)":  "only be ordered by its argument",
		"sum(x) filter (where x)":                "must be boolean",
		"stddev(t)":                              "takes a number",
		"count(*) filter (where max(x) > $size)": "inside another",
	} {
		p := newProject(t, readings+"\ng: {type: aggregate, input: in, columns: {v: \""+call+"\"}}")
		_, err := p.try(client.Options{})
		p.wantError(err, client.Invalid, want)
	}
}

func TestAColumnSettingTakesOnlyNames(t *testing.T) {
	for name, want := range map[string]string{"abs(x)": "in a derive first", "t, x": "as in [a, b]"} {
		p := newProject(t, readings+"\ng: {type: distinct, input: in, columns: '"+name+"'}")
		_, err := p.try(client.Options{})
		p.wantError(err, client.Invalid, "unknown column", want)
	}
}

func TestAggregatesOfTheDeepestType(t *testing.T) {
	deepest := strings.Repeat("[", vec.MaxDepth) + "1" + strings.Repeat("]", vec.MaxDepth)
	p := newProject(t, `
		in: {type: values, columns: {d: "int`+strings.Repeat("[]", vec.MaxDepth)+`"}, rows: [["`+deepest+`"]]}
		g: {type: aggregate, input: in, columns: {v: first(d)}}`)
	p.run()
	p.wantRows("g", "v "+deepest)
	p.change("first(d)", "list(d)")
	_, err := p.try(client.Options{})
	p.wantError(err, client.Invalid, vec.ErrTooDeep.Error())
}

func TestAParameterInAClauseIsInTheKey(t *testing.T) {
	p := newProject(t, readings+`
		g: {type: aggregate, input: in, columns: {n: count(*) filter (where x > $least), s: "string_agg(x, '' order by x * $sign)"}}
		params: {least: 0, sign: 1}`)
	for set, want := range map[[2]string]string{{"0", "1"}: "5,14479", {"4", "1"}: "2,14479", {"0", "-1"}: "5,97441"} {
		p.runWith(client.Options{Set: map[string]string{"least": set[0], "sign": set[1]}})
		p.wantRows("g", "n,s "+want)
	}
}

func TestVarianceLosesNothingToALargeMean(t *testing.T) {
	p := newProject(t, `
		a: {type: range, count: 3}
		g: {type: aggregate, input: a, columns: {v: variance(1e15 + i)}}`)
	p.run()
	p.wantRows("g", "v 1.0")
}

func TestDistinctAndSets(t *testing.T) {
	p := newProject(t, readings+`
		first: {type: distinct, input: in, columns: g}
		backwards: {type: sort, input: in, by: x desc}
		last: {type: distinct, input: backwards, columns: g}
		unordered: {type: join, kind: semi, left: in, right: in, keys: g}
		least: {type: distinct, input: unordered, columns: g}
		zeros: {type: values, columns: {x: double}, rows: [-0.0, 0, nan, null, nan, null, 4, 4.5]}
		whole: {type: distinct, input: zeros}
		xs: {type: select, input: in, columns: x, rename: {x: y}}
		both: {type: intersect, left: xs, right: zeros}
		only: {type: except, left: xs, right: zeros}`)
	p.runWith(client.Options{Workers: 3, BatchRows: 2})
	p.wantSet("first", "g,x,t a,4,p b,7,r c,,")
	p.wantSet("last", "g,x,t a,9,p b,7,r c,,")
	p.wantSet("least", "g,x,t a,1, b,7,r c,,")
	p.wantSet("whole", "x  -0.0 4.0 4.5 nan")
	p.wantSet("both", "y  4.0")
	p.wantSet("only", "y 1.0 7.0 9.0")

	p.change("left: xs, right: zeros}\n  only", "left: in, right: zeros}\n  only")
	_, err := p.try(client.Options{})
	p.wantError(err, client.Invalid, "the left has 3 columns and the right has 1")
}
