package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/workflow"
)

var update = flag.Bool("update", false, "write docs/operators.md from the registry")

// pages are where an operator is explained at length.
var pages = map[string]string{
	"csv": "[CSV](csv.md)", "json": "[JSON](json.md)", "parquet": "[Parquet](parquet.md)", "arrow": "[Arrow](arrow.md)",
	"python": "[Python](python.md)", "window": "[Windows](window.md)", "join": "[Joins](workflows.md#joins)", "aggregate": "[Functions](functions.md)",
}

func settingsTable(t *testing.T, settings []workflow.Setting) string {
	if len(settings) == 0 {
		return ""
	}
	table, escape := "\n| Setting | Takes | Meaning |\n|---|---|---|\n", strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace
	for _, s := range settings {
		if table += fmt.Sprintf("| `%s` | %s | %s |\n", s.Name, escape(takenBy(s)), escape(s.Doc)); s.Doc == "" {
			t.Errorf("the setting %s has no doc", s.Name)
		}
	}
	return table
}

func quoted(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

func TestTheReferencePageIsTheRegistry(t *testing.T) {
	page := "<!-- Made from the registry by `go test ./cli -run Reference -update`. -->\n# Operators\n\n" +
		"`reprise operators TYPE` prints the same. Where a list is expected, one value will do. \"The first\" and \"no order\" are\n" +
		"explained under [Rows and order](workflows.md#rows-and-order).\n\n## Every operator\n\n" +
		"None of these affects the reuse of its result, except `volatile`.\n" + settingsTable(t, workflow.CommonSettings())
	for _, d := range ops.NewRegistry(builtin.Definitions()...).Definitions() {
		r := workflow.Describe(d)
		if page += "\n## " + r.Type + "\n\n" + r.Summary; r.Summary == "" {
			t.Errorf("%s has no summary", r.Type)
		}
		if link := pages[r.Type[strings.Index(r.Type, "_")+1:]]; link != "" {
			page += " See " + link + "."
		}
		page += fmt.Sprintf("\n\nInputs: %s. Output ports: %s.\n%s", quoted(r.Inputs), quoted(r.Outputs), settingsTable(t, r.Settings))
	}
	if *update {
		if err := os.WriteFile(filepath.Join(testkit.Root(t), "docs", "operators.md"), []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(projectFile(t, "docs/operators.md"), page); diff != "" {
		t.Errorf("docs/operators.md is out of date; run this test with -update:\n%s", diff)
	}
}

func TestOperatorsCommand(t *testing.T) {
	s := newShell(t, "")
	s.run("operators", 0, "explode ", "write_csv ")
	s.run("operators join", 0, "Inputs: left, right", `one of inner, left, right, full, semi, anti, cross, asof, asof_left; default "inner"`)
	s.run("operators limit --json", 0, `"name": "offset"`, `"default": 0`)
	s.run("operators jion", 2, `did you mean "join"?`)
}

func TestSchemaCommand(t *testing.T) {
	var valid []string
	for _, pattern := range []string{"examples/*.yaml", "benchmarks/*/*.yaml"} {
		paths, _ := filepath.Glob(filepath.Join(testkit.Root(t), pattern))
		for _, path := range paths {
			name, _ := filepath.Rel(testkit.Root(t), path)
			valid = append(valid, projectFile(t, name))
		}
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(newShell(t, "").run("schema", 0)))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil || len(valid) < 4 {
		t.Fatal(err, len(valid))
	}
	schema := compiler.MustCompile("schema.json")
	check := func(text string) error {
		var nodes yaml.Node
		if err := yaml.Unmarshal([]byte(text), &nodes); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(asJSON(t, nodes.Content[0]))
	}
	valid = append(valid, "include: {a: a.yaml, b: {file: b.sql, params: {n: 1, l: [x]}, inputs: {rows: a_out}, only: total}}")
	for _, text := range []string{"name: a", "include: {a: {params: {}}}", "include: {a: {file: a.yaml, input: b}}"} {
		if check(text) == nil {
			t.Errorf("%s passes", text)
		}
	}
	for _, text := range append(valid, "x-a: 1\nparams: {n: 1, l: [a]}\noperators: {a: {type: limit, input: b, count: $n, x-b: 2, view: true}}") {
		if err := check(text); err != nil {
			t.Errorf("%v for\n%s", err, text)
		}
	}
	for _, settings := range []string{
		"type: filtr, input: b, where: c", "type: filter, input: b", "type: filter, where: c", "type: filter, input: b, where: c, wher: d",
		"type: limit, input: b, count: many", "type: join, left: b, right: c, kind: outer", "type: derive, input: b, columns: [c]",
	} {
		if check("operators: {a: {"+settings+"}}") == nil {
			t.Errorf("%s passes", settings)
		}
	}
}

// asJSON returns YAML as an editor sees it, which knows no dates.
func asJSON(t *testing.T, n *yaml.Node) (value any) {
	for nodes := []*yaml.Node{n}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Content...) {
		if nodes[0].ShortTag() == "!!timestamp" {
			nodes[0].Tag = "!!str"
		}
	}
	if err := n.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}
