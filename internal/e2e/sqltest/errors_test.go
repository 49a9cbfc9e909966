package sqltest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/builtin"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/plan/rewrite"
	"github.com/reprise-flow/reprise/workflow"
)

// mistakes has a • at the place that each message marks.
const mistakes = `
	select •nope from t => unknown column "nope"
	select •t.c from t => in t: unknown column "c"
	select •a from t, u => "a" could be t.a or u.a
	select * from •tt => unknown table "tt"; did you mean "t"?
	select * from •'nope.csv' => nope.csv
	select * from •'folder' => does not tell its format
	select 1, a •+ s from t => cannot apply + to int and text
	select •lowr(s) from t => did you mean "lower"?
	select a, •b from t group by a => column "b" must be in GROUP BY
	select a, •(select b) from t group by a => column "b" must be in GROUP BY
	select a from t where •sum(a) > 1 => an aggregate cannot be in WHERE
	select sum(•sum(a)) from t => an aggregate cannot be in an aggregate
	select a from t order by •3 => there is no column 3
	select a from t where a in (•select a, c from u) => must give 1 column
	select a from t •union select a, c from u => the same number of columns
	select a from t where •; => expected a value
	select •'é => never closed
	select (select •sum(t.a) from u) from t => an aggregate of the outer query's columns
	select random() r, •r + 1 from t => r is random
	from t asof semi join •u using (a) => ASOF is supported only as
	from t using sample •200% => fraction
	from t left join u on •exists (select 1 where b = c) => reads both sides of a left join
	from read_csv('a.csv', ignore_errors = •true) => ignore_errors is not supported
	•insert into t values (1) => "INSERT" is not supported
	create •macro f(x) as x => CREATE MACRO is not supported
	•set default_order = 'desc' => it could change an answer
	create view •t as select 1 => t exists already
	create view w as from t; create or replace view •t as select 1 => the view w reads it
	copy t to 'x.csv' (•force_quote a) => force_quote is not supported
	set variable x = •(select 1) => a subquery is not supported in the variable x
	with a as (select 1) •b as (select 2) from b => a comma between two CTEs
	with a as (select 1), •select * from a => no comma after it
	from t where s = •"x" => text goes in single quotes
	from t where s = •‘x’ => curly quote
	copy t to 'x.csv' (•force_quote *) => force_quote is not supported
	select •$nope => unknown parameter "nope"`

func (p *project) problem(w *workflow.Workflow) (client.Problem, string) {
	p.Helper()
	_, err := p.client.Plan(p.Context(), w, client.Options{})
	failure := client.AsError(err)
	if failure == nil || failure.Kind != client.Invalid || len(failure.Problems) != 1 {
		p.Fatalf("%.200s: got %v, want one problem", w.Document().Text, err)
	}
	return failure.Problems[0], failure.Message
}

func TestErrorsMarkTheirPlace(t *testing.T) {
	p := newProject(t)
	for one := range strings.Lines(strings.TrimSpace(mistakes)) {
		marked, want, _ := strings.Cut(strings.TrimSpace(one), " => ")
		before, after, _ := strings.Cut(marked, "•")
		problem, message := p.problem(p.load("report.sql", views+before+after))
		excerpt := fmt.Sprintf("\n  %s%s\n  %*s", before, after, len(before)+1, "^")
		if problem.Line != 3 || problem.Column != len(before)+1 || !strings.Contains(problem.Message, want) || !strings.HasSuffix(message, excerpt) {
			t.Errorf("%s gives\n%s", marked, message)
		}
	}
}

func TestErrorsInAWorkflowFileMarkTheirPlace(t *testing.T) {
	p := newProject(t)
	p.write("q.sql", "select 1,\n\tnope")
	for text, want := range map[string]string{
		"operators:\n  q: {type: sql, query: select nope}":                                             "flow.yaml:2:32: operator q: unknown column",
		"operators:\n  q:\n    type: sql\n    query: |\n      select 1,\n        nope":                 "flow.yaml:6:9: operator q: unknown column",
		"operators:\n  q: {type: sql, file: q.sql}":                                                    "q.sql:2:2: operator q: unknown column",
		"operators:\n  q: {type: sql, file: gone.sql}":                                                 "cannot read the file gone.sql",
		"operators:\n  q: {type: sql}":                                                                 "either `query` or `file`",
		"operators:\n  q: {type: sql, query: from r}\n  r: {type: sql, query: from q}":                 "q reads itself, through r",
		"operators:\n  q: {type: sql, query: from r}\n  r: {type: limit, input: q, count: 1}":          "is its own input",
		"operators:\n  q: {type: sql, query: from r}\n  r: {type: read_csv, path: gone.csv}":           "flow.yaml:3: operator r:",
		"operators:\n  q: {type: sql, query: select 1; select 2}":                                      "expected the end of the query",
		"operators:\n  q: {type: sql, query: from r.nope}\n  r: {type: values, columns: {a: integer}}": `unknown port "nope"`,
	} {
		if _, message := p.problem(p.load("flow.yaml", text)); !strings.Contains(message, want) {
			t.Errorf("%s\ngives %s, want %s", text, message, want)
		}
	}
}

func TestLimitsAreRefusedByName(t *testing.T) {
	p := newProject(t)
	var doubling, chain strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&doubling, ", c%d + c%[1]d as c%d", i, i+1)
		fmt.Fprintf(&chain, "create view v%d as from v%d;", i+1, i)
	}
	for script, want := range map[string]string{
		strings.Repeat("from (", 300) + "select 1" + strings.Repeat(")", 300):        "nested more than 200 levels",
		"select " + strings.Repeat("(select ", 300) + "1" + strings.Repeat(")", 300): "nested more than 200 levels",
		"select 1" + strings.Repeat(" except select 1", 300):                         "nested more than 200 levels",
		"select 1" + strings.Repeat(" union select 1", 1100):                         "at most 1000 queries",
		"from range(1)" + strings.Repeat(", range(1)", 1100):                         "at most 1000 tables",
		"select 1 group by cube(1, 1, 1, 1, 1, 1, 1, 1, 1)":                          "at most 256 grouping sets",
		"select 1 as c0" + doubling.String():                                         "aliases stand for more than",
		"select 'caf\xe9'":                                                           "not valid UTF-8",
		"-- nothing":                                                                 "the script has no query",
	} {
		if _, message := p.problem(p.load("report.sql", script)); !strings.Contains(message, want) {
			t.Errorf("%.60s gives %.300s, want %s", script, message, want)
		}
	}
	p.want("create view v0 as select 1 as n;"+chain.String()+"from v1100", client.Options{}, "n", "1")
}

func TestFailuresOfARun(t *testing.T) {
	p := newProject(t)
	for query, want := range map[string]string{
		"select (select a from u)":                        "gave more than one row",
		"select (select c from u where u.a = t.a) from t": "gave more than one row",
		"select 1,\ncast(s as int) from t":                "report.sql:3",
	} {
		if _, err := p.client.Run(t.Context(), p.load("report.sql", views+query), client.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", query, err, want)
		}
	}
}

// Whatever its text, a script compiles or is refused as invalid, and no operator is handed a column that it lacks.
func FuzzScript(f *testing.F) {
	answers, err := os.ReadFile("testdata/answers.txt")
	if err != nil {
		f.Fatal(err)
	}
	for one := range strings.SplitSeq(string(answers), "\n\n") {
		f.Add(strings.Split(one, "\n")[0])
	}
	for one := range strings.Lines(mistakes) {
		f.Add(strings.ReplaceAll(strings.Split(one, " => ")[0], "•", ""))
	}
	dir, registry := f.TempDir(), ops.NewRegistry(builtin.Definitions()...)
	f.Fuzz(func(t *testing.T, script string) {
		if strings.ContainsAny(script, `/\~`) {
			t.Skip("it could name a path outside the folder")
		}
		w, _ := workflow.FromSQL(views+script, dir)
		_, err := workflow.Compile(t.Context(), w.Document(), workflow.Options{Registry: registry, Memory: testkit.Memory{}, Rewrites: rewrite.All(0)})
		if err != nil && (!strings.HasPrefix(err.Error(), "<query>") || strings.Contains(err.Error(), "using this column here") || strings.Contains(err.Error(), "panic")) {
			t.Fatalf("%s: %v", script, err)
		}
	})
}
