package workflow_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/workflow"
)

const sharedLogic = `params: {least: 0, by: [a]}
operators:
  sample: {type: read_csv, path: missing.csv}
  rows: {type: limit, input: sample, count: 1}
  big: {type: filter, input: rows, where: a > $least}
  names: {type: read_csv, path: a.csv}
  joined: {type: sql, query: "with n as (from Names) select big.a, n.name from big join n using (a) where b > $least"}
  counts: {type: aggregate, input: big, group_by: $by}
  out: {type: write_csv, input: joined, path: "out-${least}.csv"}
`

// compileFiles compiles flow.yaml among some files, in a folder that also has a.csv, b.csv, lib/a.csv and lib/logic.yaml.
func compileFiles(t *testing.T, files map[string]string) (*plan.Plan, error) {
	t.Helper()
	t.Chdir(folder(t))
	for _, some := range []map[string]string{{"lib/a.csv": "a,name\n3,three\n", "lib/logic.yaml": sharedLogic}, files} {
		for name, content := range some {
			must(t, os.MkdirAll(filepath.Dir(name), 0o777))
			must(t, os.WriteFile(name, []byte(content), 0o666))
		}
	}
	w, err := workflow.Load("flow.yaml")
	must(t, err)
	return workflow.Compile(t.Context(), w.WithCode(nil), workflow.Options{Registry: registry, Memory: testkit.Memory{}})
}

// keyOf returns the key of an operator's last port.
func keyOf(t *testing.T, p *plan.Plan, operator string) string {
	t.Helper()
	for _, step := range slices.Backward(p.Steps) {
		if step.Operator == operator {
			return step.Ports[0].Key
		}
	}
	t.Fatalf("no %s among %v", operator, p.Operators)
	return ""
}

func TestIncludedOperatorsHaveTheKeysOfThoseTypedInPlace(t *testing.T) {
	inPlace, err := compileFiles(t, map[string]string{"flow.yaml": `params: {least: 2, by: [a, b]}
operators:
  rows: {type: read_csv, path: a.csv}
  big: {type: filter, input: rows, where: a > $least}
  names: {type: read_csv, path: lib/a.csv}
  joined: {type: sql, view: true, query: "with n as (from names) select big.a, n.name from big join n using (a) where b > $least"}
  counts: {type: aggregate, input: big, group_by: $by}`})
	must(t, err)
	included, err := compileFiles(t, map[string]string{
		"lib/outer.yaml": "params: {n: 0}\ninclude:\n  in: {file: logic.yaml, params: {least: $n, by: [a, b]}, inputs: {rows: given}, only: counts}",
		"flow.yaml": `params: {least: 7, two: 2, more: [b]}
include:
  x: {file: lib/logic.yaml, params: {least: $two, by: [a, $more]}, inputs: {rows: big}}
  y: {file: lib/logic.yaml, inputs: {rows: big}}
  z: {file: lib/outer.yaml, params: {n: 2}, inputs: {given: big.out}}
operators:
  big: {type: read_csv, path: a.csv}
  both: {type: sql, query: from x_big union all from y_big}`})
	must(t, err)
	for name, twin := range map[string]string{"x_big": "big", "x_joined": "joined", "x_counts": "counts", "z_in_counts": "counts"} {
		if keyOf(t, included, name) != keyOf(t, inPlace, twin) {
			t.Errorf("%s has another key than %s", name, twin)
		}
	}
	if keyOf(t, included, "y_big") == keyOf(t, included, "x_big") {
		t.Error("the second include has the parameters of the first")
	}
	var written []string
	for _, step := range included.Steps {
		for _, target := range step.Targets {
			written = append(written, filepath.ToSlash(target.Name))
		}
	}
	if !slices.Equal(written, []string{"lib/out-2.csv", "lib/out-0.csv"}) || !slices.Contains(included.Queries, "x_n") || slices.Contains(included.Operators, "x_sample") {
		t.Errorf("it writes %v, and has %v and %v", written, included.Operators, included.Queries)
	}
}

func TestFoldersAreSkippedByEachIncludesOwnParameters(t *testing.T) {
	const flow = `params: {k: 3}
operators:
  all: {type: read_csv, path: t}
include:
  one: {file: lib/pick.yaml, params: {k: 1}, inputs: {rows: all}}
  two: {file: lib/pick.yaml, params: {k: 2}, inputs: {rows: all}}`
	for more, want := range map[string]int{"": 2, "\n  q: {file: lib/q.sql, inputs: {rows: all}}": 3} {
		p, err := compileFiles(t, map[string]string{
			"t/k=1/a.csv": "a\n1\n", "t/k=2/a.csv": "a\n2\n", "t/k=3/a.csv": "a\n3\n", "flow.yaml": flow + more, "lib/q.sql": "from rows",
			"lib/pick.yaml": "params: {k: 0}\noperators:\n  picked: {type: filter, input: rows, where: k = $k}",
		})
		if must(t, err); len(p.Steps[0].Sources) != want {
			t.Errorf("with %q it reads %v", more, p.Steps[0].Sources)
		}
	}
}

func TestABuilderIncludes(t *testing.T) {
	dir := folder(t)
	must(t, os.WriteFile(filepath.Join(dir, "x.yaml"), []byte("params: {n: 1}\noperators: {r: {type: range, count: $n}}"), 0o666))
	w, err := workflow.New("built").Include("x", "x.yaml", workflow.Settings{"params": map[string]int{"n": 5}}).Build(dir)
	must(t, err)
	built, err := workflow.Compile(t.Context(), w.WithCode(nil), workflow.Options{Registry: registry, Memory: testkit.Memory{}})
	must(t, err)
	typed, err := compile(t, dir, "operators: {r: {type: range, count: 5}}")
	if must(t, err); keyOf(t, built, "x_r") != keyOf(t, typed, "r") {
		t.Error("the keys differ")
	}
}

func TestProblemsOfIncludes(t *testing.T) {
	const mine = "\noperators:\n  mine: {type: read_csv, path: a.csv}"
	const fed = "include:\n  x:\n    file: lib/logic.yaml\n    inputs: {rows: mine}\n"
	const plain = "include: {x: lib/x.yaml}"
	for _, c := range []struct{ flow, included, want string }{
		{plain + "\noperators:\n  a: {type: limit, input: x_a, count: 1}\n  b: {type: sql, query: from x_a}", "", "flow.yaml:1: cannot read the file lib/x.yaml"},
		{"include: {x: {params: {}}}", "", "flow.yaml:1: include x needs `file`"},
		{"include: {a-b: lib/logic.yaml}", "", `flow.yaml:1: include "a-b" must be named with letters, digits and _`},
		{"include: {}", "", "flow.yaml: the workflow has no operators, and includes none"},
		{fed + "    param: {}" + mine, "", `flow.yaml:5: unknown key "param"; did you mean "params"?`},
		{fed + "    params: {leas: 1}" + mine, "", `flow.yaml:5: lib/logic.yaml: unknown parameter "leas"; did you mean "least"?`},
		{fed + "    params: {least: [1]}" + mine, "", "flow.yaml:5: parameter least of lib/logic.yaml takes a single value, not a list"},
		{fed + "    params: {least: soon}" + mine, "", `flow.yaml:5: parameter least of lib/logic.yaml: "soon" is not`},
		{fed + "    only: count" + mine, "", `flow.yaml:5: only: unknown operator "count"; did you mean "counts"?`},
		{fed + "operators:\n  mines: {type: range, count: 1}", "", `flow.yaml:4: operator x_big: unknown input "mine"; did you mean "mines"?`},
		{strings.Replace(fed, "}", ", name: mine}", 1) + mine, "", `flow.yaml:4: inputs: lib/logic.yaml: unknown operator "name"; did you mean "names"?`},
		{fed + mine + "\n  x_big: {type: range, count: 1}", "", "flow.yaml:8: operator x_big: big of lib/logic.yaml has this name too"},
		{fed + mine + "\n  a: {type: limit, input: x.big, count: 1}", "", `flow.yaml:8: operator a: unknown input "x.big"; did you mean "x_big"?`},
		{fed + "operators:\n  mine: {type: values, columns: {a: int}}", "", `lib/logic.yaml:7:107: operator x_joined: unknown column "b"`},
		{plain, "include:\n  back: ../flow.yaml", "lib/x.yaml:2: a file cannot include itself, as in flow.yaml → lib/x.yaml → flow.yaml"},
		{plain, "\noperators:\n\ta: 1", "lib/x.yaml:3: not valid YAML"},
		{plain, "operators:\n  a: {type: range, count: 1}\n  a: 1", `lib/x.yaml:3: "a" appears twice in operators, first in line 2`},
		{plain + "\nparams: {n: 1}", "operators:\n  a: {type: range, count: $n}", `lib/x.yaml:2: operator x_a: unknown parameter "n"`},
		{plain + mine, "operators:\n  a: {type: limit, input: mine, count: 1}", `lib/x.yaml:2: operator x_a: unknown input "mine"`},
		{plain + "\noperators: {x_t: {type: range, count: 1}}", "operators:\n  a:\n    type: sql\n    query: |\n      select 1\n      from t", `lib/x.yaml:6:12: operator x_a: unknown table "t"`},
		{plain, "operators:\n  a: {type: range, count: 1}\n  w: {type: write_csv, input: a, path: x.yaml}", "lib/x.yaml:3: operator x_w: lib/x.yaml is a file that the workflow includes"},
	} {
		files := map[string]string{"flow.yaml": c.flow}
		if c.included != "" {
			files["lib/x.yaml"] = c.included
		}
		if _, err := compileFiles(t, files); err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Count(err.Error(), "\nflow.yaml")+strings.Count(err.Error(), "\nlib/") > 0 {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}
