package workflow_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

var registry = ops.NewRegistry(builtin.Definitions()...)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"a.csv": "a,b\n1,2\n3,4\n", "b.csv": "a,b\n1,2\n3,5\n"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return dir
}

func compile(t testing.TB, dir, text string, set ...string) (*plan.Plan, error) {
	options := workflow.Options{Registry: registry, Memory: testkit.Memory{}, Set: map[string]string{}}
	for _, setting := range set {
		name, value, _ := strings.Cut(setting, "=")
		options.Set[name] = value
	}
	return workflow.Compile(t.Context(), &pb.Document{Text: []byte(text), File: []byte("flow.yaml"), Dir: []byte(dir)}, options)
}

func TestEveryProblemIsReportedAtOnce(t *testing.T) {
	_, err := compile(t, folder(t), `naem: x
params: {days: 3}
operators:
  in: {type: read_csv, path: a.csv, colums: [a]}
  one:
    type: filter
    input: in
    where: aa > $day
  two:
    type: derive
    input: one
    columns:
      c: a + date '2024-01-01' + date '2024-01-01'
      d: c + 1
  three: {type: sort, input: two, by: [d, bb]}
  typo: {type: filtre, input: in}
  below: {type: limit, input: typo, count: 1}
  lost: {type: limit, input: inn, count: 1}
  x: {type: limit, input: y, count: 1}
  y: {type: limit, input: x, count: 1}
`, "dayz=1")
	failure, _ := errors.AsType[*pb.Failure](err)
	want := []string{
		`flow.yaml: --set: unknown parameter "dayz"; did you mean "days"?`,
		`flow.yaml:1: unknown key "naem"; did you mean "name"?`,
		`flow.yaml:4: operator in: unknown key "colums"; did you mean "columns"?`,
		`flow.yaml:8: operator one: unknown column "aa"; did you mean "a"?`,
		`flow.yaml:8: operator one: unknown parameter "day"; did you mean "days"?`,
		`flow.yaml:13: operator two: `,
		`flow.yaml:15: operator three: unknown column "bb"; did you mean "b"?`,
		`flow.yaml:16: operator typo: unknown operator type "filtre"; did you mean "filter"?`,
		`flow.yaml:18: operator lost: unknown input "inn"; did you mean "in"?`,
		`flow.yaml:19: operator x: it is its own input, through the cycle of x, y`,
	}
	got := strings.Split(failure.GetMessage(), "\n")
	if len(got) != len(want) || failure.Kind != pb.FailureKind_FAILURE_KIND_INVALID {
		t.Fatalf("got\n%v", err)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %s, want %s", got[i], want[i])
		}
	}
}

func TestProblems(t *testing.T) {
	const head = "params: {p: 'a > 1', list: [a, b]}\noperators:\n  in: {type: read_csv, path: 'a*.csv'}\n  t: {type: values, columns: {a: text, b: int}}\n  "
	dir := folder(t)
	for text, want := range map[string]string{
		"x: {type: filter, input: in}":                             ":5: operator x: filter needs `where`",
		"x: {type: filter, where: a > 1}":                          "filter needs `input`",
		"x: {type: filter, input: in, where: a}":                   ":5: operator x: ",
		"x: {type: filter, input: in, where: $p}":                  ":5: operator x: ",
		"x: {type: filter, input: in, where: !a }":                 "reads !a as a tag",
		"x: {type: filter, input: in, where: }":                    "where has no value",
		"x: {type: derive, input: in, columns: {c: round(a, 1)}}":  "YAML ends a value at a comma",
		`x: {type: derive, input: in, columns: {c: "Unit Price"}}`: `write '"Unit Price"' for a column`,
		"x: {type: derive, input: in, columns: [a]}":               "columns must be a mapping",
		"x: {type: derive, input: in, columns: {c: sum(a)}}":       "aggregate",
		"x: {input: in}":                                                "no `type`",
		"x: 3":                                                          "must be a mapping",
		"in: {type: range, count: 1}":                                   `"in" appears twice in operators, first in line 3`,
		"a.b: {type: range, count: 1}":                                  "a dot",
		"x: {type: range, count: 1.5}":                                  `"1.5" is not a whole number`,
		"x: {type: range, count: -1}":                                   "must not be negative",
		"x: {type: range, count: $q}":                                   `unknown parameter "q"`,
		"x: {type: range, count: 1, workers: 0}":                        "workers must be from 1 to 1024",
		"x: {type: range, count: 1, view: maybe}":                       "not true or false",
		"x: {type: values, columns: {a: int}, rows: [[1, 2]]}":          "row 1 has 2 values for 1 columns",
		"x: {type: values, columns: {a: date}, rows: [x]}":              `"x" is not a valid date`,
		"x: {type: read_csv, path: c.csv}":                              "no such file",
		"x: {type: read_csv, path: '*.tsv'}":                            "no file matches *.tsv",
		"x: {type: read_csv, path: '${list}.csv'}":                      "is a list",
		"x: {type: read_csv, path: 'gs://bucket/a.csv'}":                "gs:// is not supported",
		"x: {type: select, input: in, columns: a, drop: b}":             "not both",
		"x: {type: select, input: in, drop: $list}":                     "no column is left",
		"x: {type: select, input: in, rename: {a: b}}":                  `two columns would be named "b"`,
		"x: {type: select, input: in, columns: [a, A]}":                 "named twice",
		"x: {type: split, input: in}":                                   "either `where` or `fraction`",
		"x: {type: split, input: in, fraction: 2}":                      "from 0 to 1",
		"x: {type: throttle, input: in, rows_per_second: 0}":            "must be at least",
		"x: {type: union, inputs: [in, t]}":                             `column "a" is text in input 2 and int before it`,
		"x: {type: union, inputs: []}":                                  "inputs is empty",
		"x: {type: join, left: in, right: t, keys: [a], suffix: _r}":    `key "a" is int on the left, and "a" is text on the right`,
		"x: {type: join, left: in, right: t, keys: b}":                  `both sides have a column "a"`,
		"x: {type: join, left: in, right: in, keys: $list, kind: lfet}": `did you mean "left"`,
		"x: {type: aggregate, input: in, columns: {c: a + count(*)}}":   ":5: operator x: ",
		"x: {type: sort, input: in, by: [1]}":                           "sorts nothing",
		"x: {type: sort, input: in, by: $p}":                            `unknown column "a > 1"`,
		"x: {type: sort, input: in, by: 1 + 1}":                         "sorts nothing",
		"x: {type: limit, input: in.rest, count: 1}":                    `unknown port "rest"`,
		"x: {type: write_csv, input: t, path: ./a.csv}":                 "is an input of in",
		"x: {type: write_csv, input: t, path: a2.csv}":                  "is an input of in",
		"x: {type: write_csv, input: t, path: flow.yaml}":               "the workflow file itself",
		"x: {type: range, count: 1}\n---\nname: two":                    "a second YAML document",
		"x:\n\ttype: range":                                             ":6: not valid YAML: indent with spaces",
		"x:\u00a0{type: range, count: 1}\n  y: 1":                       ":5: not valid YAML: replace the no-break space",
		"x: 1\n```":  ":6: not valid YAML: take out the Markdown fence",
		"x: caf\xe9": ":5: not valid UTF-8",
		`x: {type: filter, input: in, where: "a" > 1}`: "put '…' around a value",

		"x: {type: write_csv, input: t, path: o.csv}\n  y: {type: write_csv, input: t, path: d/../o.csv}": "also written by x",
		"x: {type: write_csv, input: t, path: o.csv}\n  y: {type: limit, input: x, count: 1}":             "has no output",
		"x: {type: split, input: t, where: b > 1}\n  y: {type: limit, input: x, count: 1}":                "write x.match or x.rest",
	} {
		_, err := compile(t, dir, head+text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "panic") {
			t.Errorf("%s\ngave %v\nwant %s", text, err, want)
		}
	}
	for _, text := range []string{"", "# nothing", "[]", "{}", "operators:", "operators: [a]", "operators: {a: {}}", "operators: &a {<<: *a}"} {
		if _, err := compile(t, dir, text); err == nil || !strings.HasPrefix(err.Error(), "flow.yaml:1: ") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestJSONEscapes(t *testing.T) {
	plan, err := compile(t, "", "\uFEFF{\n\t"+`"operators":{"v":{"type":"values","columns":{"t":"text"},"rows":["\/\ud83d\ude00\\/`+"\u0085"+`"]}}}`)
	if must(t, err); !strings.Contains(plan.Steps[0].Ports[0].Recipe.Canonical(), `[["/😀\\/\u0085"]]`) {
		t.Errorf("got %s", plan.Steps[0].Ports[0].Recipe.Canonical())
	}
}

func TestAliasesAreBounded(t *testing.T) {
	text := "x-0: &a0 {type: range, count: 1}\n"
	for i := range 25 {
		text += fmt.Sprintf("x-%d: &a%[1]d {<<: [*a%d, *a%[2]d, *a%[2]d]}\n", i+1, i)
	}
	if _, err := compile(t, "", text+"operators: {a: {<<: *a3, count: 2}}"); err != nil {
		t.Error(err)
	}
	if _, err := compile(t, "", text+"operators: {a: *a25}"); err == nil || !strings.Contains(err.Error(), "aliases expand") {
		t.Errorf("got %.200v", err)
	}
}

func TestParametersAreTyped(t *testing.T) {
	for _, c := range []struct{ initial, set, want string }{
		{"3", "1_000", "1000"}, {"3", "2.5", "not a valid int"}, {"0.5", "2", "2.0"}, {"0.5", "x", "not a number"},
		{"true", "no", "false"}, {"a", "1' or '1", "'1'' or ''1'"}, {"00501", "00544", "'00544'"}, {"'3'", "4", "'4'"},
		{"2024-01-01", "2024-2-3", "date '2024-02-03'"}, {"2024-01-01", "soon", "not a valid date"}, {"", "1", "needs a default"},
	} {
		plan, err := compile(t, "", "params:\n  p: "+c.initial+"\noperators:\n  a: {type: range, count: 1}\n  b: {type: derive, input: a, columns: {x: $p}}", "p="+c.set)
		if err == nil && !strings.Contains(plan.Steps[1].Ports[0].Recipe.Canonical(), fmt.Sprintf("param 1:p %d:%s\n", len(c.want), c.want)) {
			t.Errorf("%+v gave\n%s", c, plan.Steps[1].Ports[0].Recipe.Canonical())
		} else if err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("params: {n: 3, l: [i]}\noperators:\n  a: &a {type: range, count: $n}\n  b: {<<: *a}\n  j: {type: join, left: a, right: b, keys: $l, where: i > $n}\n" +
		"  g: {type: aggregate, input: j, group_by: i, columns: {c: count(*)}}\n  u: {type: union, inputs: [g, v]}\n  v: {type: values, columns: {c: int}, rows: [[1]]}")
	f.Add("operators:\n  v: {type: values, columns: {l: list<text>, s: 'struct(a int)', n: int}, rows: [['[a]', \"{a: 1}\", 1]]}\n  e: {type: explode, input: v, column: l}\n" +
		"  d: {type: distinct, input: e, columns: l}\n  s: {type: sample, input: d, count: 2}\n  a: {type: assert, input: s, unique: n, where: s.a > 0}\n" +
		"  x: {type: except, left: a, right: e}\n  j: {type: join, kind: full, left: x, right: d, keys: [n, s], suffix: _r}\n" +
		"  w: {type: window, input: j, partition_by: l, order_by: n desc, columns: {r: rank(), m: sum(n) over (rows 1 preceding)}}\n" +
		"  g: {type: aggregate, input: w, columns: {m: median(n) filter (where r > 1), t: list(l order by n)}}\n  o: {type: sort, input: g, by: t}")
	generators := ops.NewRegistry(slices.DeleteFunc(builtin.Definitions(), func(d ops.Definition) bool { return strings.Contains(d.Type, "_") })...)
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := workflow.Compile(t.Context(), &pb.Document{Text: []byte(text), File: []byte("f")}, workflow.Options{Registry: generators})
		if err == nil && len(plan.Steps) < len(plan.Operators) || err != nil && strings.Contains(err.Error(), "goroutine ") {
			t.Errorf("an operator was dropped in silence, or panicked: %v", err)
		}
	})
}
