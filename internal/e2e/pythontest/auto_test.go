//go:build unix

package pythontest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// columns returns the columns of a port, as a plan knows them.
func (p *project) columns(port string) string {
	p.Helper()
	options := p.options
	options.Columns = true
	plan, err := p.node.Client().Plan(p.Context(), p.flow, options)
	p.must(err)
	var spelled []string
	for _, step := range plan.Steps {
		for _, out := range step.Outputs {
			for i := 0; i < len(out.Columns) && out.Port == port+".out"; i++ {
				spelled = append(spelled, out.Columns[i].Name+" "+out.Columns[i].Type)
			}
		}
	}
	return strings.Join(spelled, ", ")
}

func (p *project) wantColumns(port, want string) {
	p.Helper()
	if got := p.columns(port); got != want {
		p.Errorf("%s has the columns %q, want %q", port, got, want)
	}
}

// countStarts gives the operators an interpreter that adds a line to the file starts.
func (p *project) countStarts(operators string) {
	p.python = p.path("../counting")
	p.write("../counting", fmt.Sprintf("#!/bin/sh\necho >>%s\nexec %s \"$@\"\n", p.path("../starts"), testkit.Python(p)))
	p.edit(operators)
}

func TestAutoFindsTheTypesOfWhatEachModeGives(t *testing.T) {
	const code = `
		import datetime as dt, decimal, numpy as np, pandas as pd, pyarrow as pa
		D = decimal.Decimal
		def scalars(row):
			return dict(b=True, n=np.int32(-3), f=0.5, s="é", y=b"a", d=dt.date(1969, 12, 31), t=dt.datetime(2024, 1, 2, 3), none=None,
				z=dt.datetime(2024, 1, 2, 3, tzinfo=dt.timezone(dt.timedelta(hours=1))))
		def mixed(row):
			return [dict(n=1, m=D("1.5"), l=[], s={"a": 1}), dict(n=0.5, m=2, l=[1, None], s={"b": [D("0.25")]}, late="x")][row["i"]]
		def whole_row(row): return {**row, "price": row["price"], "name": row["name"].upper() if row["i"] else row["name"], "n": 1}
		def frame(rows): return rows.to_pandas().assign(n=[None, 1.5][-len(rows):])
		def grouped(rows): return rows.to_pandas().groupby("name").agg(n=("i", "sum"))
		def empty(rows): return rows.slice(0, 0)
		def nulls(rows): return {"n": pa.nulls(len(rows), pa.list_(pa.int8()))}
		def source(): yield from ({"a": [1]}, {"a": [2, 3]})
		def dicts(rows): return [{**row, "n": 2} for row in rows.to_pylist()]`
	const input = "i int, name text, price decimal(5,2)"
	for _, c := range []struct{ settings, columns, rows string }{
		{
			"function: scalars, input: one, returns: auto", "b boolean, n int, f double, s text, y bytes, d date, t timestamp, none text, z timestamptz",
			"true,-3,0.5,é,a,1969-12-31,2024-01-02 03:00:00,,2024-01-02 02:00:00+00",
		},
		{
			"function: mixed, input: two, returns: auto", "n double, m decimal(38,1), l list<int>, s struct(a int, b list<decimal(38,2)>), late text",
			`1.0,1.5,[],"{'a': 1, 'b': NULL}", 0.5,2.0,"[1, NULL]","{'a': NULL, 'b': [0.25]}",x`,
		},
		{"function: whole_row, input: two, adds: auto", input + ", n int", "0,a,1.50,1 1,B,,1"},
		{"function: frame, input: two, mode: table, adds: auto", input + ", n double", "0,a,1.50, 1,b,,1.5"},
		{"function: dicts, input: two, mode: batch, adds: auto", input + ", n int", "0,a,1.50,2 1,b,,2"},
		{"function: grouped, input: two, mode: table, returns: auto", "name text, n int", "a,0 b,1"},
		{"function: empty, input: two, mode: batch, returns: auto", "i int, name text, price decimal(38,2)", ""},
		{"function: nulls, input: one, mode: batch, adds: auto", input + ", n list<int>", "0,a,1.50,"},
		{"function: source, returns: auto", "a list<int>", `[1] "[2, 3]"`},
	} {
		t.Run(c.settings, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, `
				two: {type: values, columns: {i: int, name: text, price: "decimal(5,2)"}, rows: [[0, a, 1.5], [1, b, null]]}
				one: {type: limit, input: two, count: 1}
				p: {type: python, file: f.py, `+c.settings+`}`, "f.py", code)
			p.run()
			p.wantColumns("p", c.columns)
			if _, rows, _ := strings.Cut(p.rows("p"), " "); rows != c.rows {
				t.Errorf("the rows are %q, want %q", rows, c.rows)
			}
		})
	}
}

func TestWhatAutoRefuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	flow := func(settings string) string {
		return "n: {type: range, count: 2}\np: {type: python, input: n, file: f.py, " + settings + "}"
	}
	for gives, complaint := range map[string]string{
		`{"a": {"b": [1, "x"][row["i"]]}}`:  `operator p: for column "a.b" the function gave int and text`,
		`{"a": [2**53 + 1, 0.5][row["i"]]}`: `column "a": the function's other values make it double, which cannot hold 9007199254740993`,
		`{"a": {1, 2}}`:                     `for column "a" the function gave {1, 2} (set)`,
		`{"a": 2**64}`:                      "it does not fit in 64 bits",
		`{1: 2}`:                            "gave 1 (int) as the name of a column",
		`{"a": {}}`:                         "only empty dicts",
		`None`:                              "the function gave no column",
	} {
		p.write("f.py", "def main(row): return "+gives)
		p.edit(flow("returns: auto"))
		p.wantFailure(complaint)
	}
	p.edit(flow("adds: automatic"))
	p.wantFailure("adds must be a mapping of columns to their types, or auto")
	p.edit(flow("adds: auto") + "\nstart: {type: loop_start, input: n}\nend: {type: loop_end, input: start, start: start, times: 2}")
	p.wantFailure("a workflow with a loop or a recursive CTE cannot have columns that only a run can tell")
	p.write("f.py", "def main(row): print('called')")
	p.edit(flow("adds: auto") + "\nbeside: {type: filter, input: n, where: j > 0}")
	if report, err := p.try(); report != nil || !strings.Contains(fmt.Sprint(err), `unknown column "j"`) {
		t.Errorf("a mistake that needs no call to be found gave %v and the report %v", err, report)
	}
}

func TestLearningColumnsCostsNoCallTwice(t *testing.T) {
	flow := func(where string) string {
		return flowWith("function: varied, adds: auto", "kept: {type: filter, input: p, where: "+where+"}")
	}
	p := newPaying(t, "", "a", "b")
	p.write("ask.py", p.read("ask.py")+`
def varied(row):
    n = ask(row["text"])
    return {"n": n / 1, "odd": True} if row["text"] == "odd" else {"n": n}`)
	p.countStarts(flow("m > 0"))
	plan, err := p.node.Client().Plan(p.Context(), p.flow, p.options)
	p.must(err)
	if last := plan.Steps[len(plan.Steps)-1]; last.ID != "kept" || last.Reason != "it is planned once the columns of p are known" || p.read("../starts") != "" {
		t.Errorf("the plan ends in %+v", last)
	}

	_, err = p.try()
	if failure := client.AsError(err); failure == nil || failure.Kind != client.Invalid || !strings.Contains(err.Error(), `operator kept: unknown column "m"`) {
		t.Fatalf("a wrong name below gave %v", err)
	}
	p.wantAsked("a", "b")
	starts := p.read("../starts")
	p.edit(flow("n > 0"))
	p.runAsking()
	first := p.rows("kept")
	if report := p.runAsking(); report.WorkersStarted != 0 || p.read("../starts") != starts {
		t.Errorf("an unchanged run started %d workers, or Python", report.WorkersStarted)
	}

	p.day(2, "odd")
	report := p.runAsking("odd")
	p.wantColumns("kept", "text text, n double, odd boolean")
	if calls := report.Steps[slices.IndexFunc(report.Steps, func(s client.Step) bool { return s.ID == "p/calls" })]; calls.State != client.Completed || *calls.Calls != 1 {
		t.Errorf("the report has %+v", calls)
	}
	p.must(os.Remove(p.path("days/2.csv")))
	p.day(1, "b", "a", "c")
	p.runAsking("c")
	p.wantColumns("kept", "text text, n int")
	p.day(1, "a", "b")
	p.runAsking()
	p.wantRows("kept", first)
}

func TestColumnsFollowAFileThatTheCodeReads(t *testing.T) {
	t.Parallel()
	flow := func(column string) string {
		return "p: {type: python, file: f.py, returns: auto}\nout: {type: select, input: p, columns: " + column + "}"
	}
	p := newProject(t, flow("a"), "f.py", "def main(): return {open('name').read(): 1}", "name", "a")
	p.run()
	p.write("name", "b")
	p.edit(flow("b"))
	p.run()
	p.wantRows("out", "b 1")
}

// The steps that run before the columns are known also feed the rest, and give other rows each time.
func TestBothPlansOfARunSeeTheSameRows(t *testing.T) {
	const flow = `
		n: {type: range, count: 3}
		drawn: DRAWN
		p: {type: python, input: drawn, file: f.py, function: copy, args: {name: y}, adds: auto, remember: false}
		q: {type: python, input: p, file: f.py, function: copy, args: {name: z}, adds: auto, remember: false}
		both: {type: join, left: q, right: drawn, keys: {z: x}, kind: semi}
		count: {type: aggregate, input: both, columns: {n: count(*)}}`
	const code = `
		import random
		def draw(row): return {"x": random.random()}
		def copy(row, name):
			print("called")
			return {name: row["x"]}`
	const python = "{type: python, input: n, file: f.py, function: draw, adds: {x: double}, save: false, remember: false, refresh: always}"
	for name, c := range map[string]struct {
		drawn   string
		options client.Options
	}{
		"volatile": {"{type: derive, input: n, columns: {x: random()}}", client.Options{}},
		"unsaved":  {python, client.Options{}},
		"no cache": {python, client.Options{NoCache: true}},
		"forced":   {python, client.Options{Force: []string{"drawn", "count"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, strings.Replace(flow, "DRAWN", c.drawn, 1), "f.py", code)
			p.options = c.options
			for range 2 {
				if report := p.run(); len(report.Log) != 6 || len(report.Warnings) > 0 {
					t.Errorf("the run made %d calls, and warned of %q", len(report.Log), report.Warnings)
				}
				p.wantRows("count", "n 3")
			}
		})
	}
}

func TestColumnsAreLearnedAgainIfTheirResultMustBeMadeAgain(t *testing.T) {
	const flow = `
		name: {type: python, file: f.py, function: name, returns: {name: text}}
		p: {type: python, input: name, file: f.py, returns: auto}
		out: {type: limit, input: p, count: 1}`
	const code = `
		import secrets
		def name(): return {"name": "c" + secrets.token_hex(8)}
		def main(row): return {row["name"]: 1}`
	t.Run("for a new reader above", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, strings.Replace(flow, "{name: text}", "{name: text}, save: false", 1), "f.py", code)
		p.run()
		p.edit(strings.Replace(flow, "{name: text}", "{name: text}, save: false", 1) + "\n\t\tbeside: {type: limit, input: name, count: 1}")
		p.run()
		p.wantRows("out", strings.TrimPrefix(p.rows("beside"), "name ")+" 1")
	})
	t.Run("after damage", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, flow, "f.py", code)
		p.run()
		before := p.rows("out")
		parts, err := filepath.Glob(p.path("results/flow/*/*/*.arrow"))
		for _, part := range parts {
			p.must(os.Truncate(part, 9))
		}
		if p.must(err); len(p.run().Warnings) == 0 || p.rows("out") == before {
			t.Errorf("the damage was not noticed")
		}
	})
}

func TestAutoSetsRowsAside(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		n: {type: range, count: 3}
		p: {type: python, input: n, file: f.py, adds: auto, on_error: set_aside}
		failed: {type: select, input: p.failed, columns: i}`, "f.py", "def main(row): return {'n': 2 // (row['i'] - 1)}")
	p.run()
	p.wantRows("p", "i,n 0,-2 2,2")
	p.wantRows("failed", "i 1")
}

func TestARunThatIsLearningColumns(t *testing.T) {
	flow := func(count string) string {
		return flowWith("adds: auto", "first: {type: limit, input: p, count: "+count+"}")
	}
	p := newPaying(t, flow("1"), "a")
	asked, answer := make(chan bool, 1), make(chan bool)
	p.service.Before(func(string, int) bool {
		asked <- true
		return <-answer
	})
	defer close(answer)
	run, err := p.node.Client().Submit(p.Context(), p.flow, p.options)
	p.must(err)
	<-asked
	live, err := run.Status(p.Context())
	p.must(err)

	p.edit(flow("2"))
	_, _, err = run.Update(p.Context(), p.flow, nil)
	p.wantIn(fmt.Sprint(err), "until the columns of p are known")
	plan, err := p.node.Client().Plan(p.Context(), p.flow, p.options)
	if p.must(err); plan.Digest == live.Digest {
		t.Error("a watch would miss the edit below")
	}
	p.must(run.Cancel(p.Context()))
	if report, _ := run.Wait(p.Context()); report.State != client.Cancelled {
		t.Errorf("it ended as %s", report.State)
	}
}
