package sqltest

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/workflow"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const views = `create view t as select * from (values (1, 2, 'x'), (1, null, 'y'), (3, 4, null), (null, 5, 'x'), (3, 4, null)) v(a, b, s);
create view u as select * from (values (1, 10), (1, 11), (2, 20), (null, 30), (3, null)) v(a, c);
`

// project is a folder with a node.
type project struct {
	*testing.T
	dir    string
	client *client.Client
}

func newProject(t *testing.T) *project {
	p := &project{T: t, dir: t.TempDir()}
	n, err := node.Start(t.Context(), node.Config{Dir: p.dir})
	p.must(err)
	p.client = n.Client()
	t.Cleanup(func() { p.must(n.Close()) })
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(file, text string) string {
	path := filepath.Join(p.dir, file)
	p.must(os.WriteFile(path, []byte(text), 0o666))
	return path
}

func (p *project) load(file, text string) *workflow.Workflow {
	w, err := workflow.Load(p.write(file, text))
	p.must(err)
	return w
}

// run runs a workflow, and returns its report and the header and rows of one operator, with a bar between cells.
func (p *project) run(w *workflow.Workflow, operator string, options client.Options) (*client.Report, []string) {
	p.Helper()
	report, err := p.client.Run(p.Context(), w, options)
	if err != nil {
		p.Fatalf("%v\n%s", err, w.Document().Text)
	}
	result, err := p.client.Result(p.Context(), w, "", operator)
	p.must(err)
	defer result.Release()
	format, err := display.FormatNamed("csv")
	p.must(err)
	var text strings.Builder
	p.must(format.Write(&text, result, math.MaxInt64))
	var lines []string
	for line := range strings.Lines(text.String()) {
		cells, _ := csv.NewReader(strings.NewReader(strings.TrimSuffix(line, "\n") + ",")).Read()
		for i, cell := range cells {
			if cell == "" {
				cells[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(cells[:len(cells)-1], " | "))
	}
	return report, lines
}

// want runs a script, and compares the header and rows of its result.
func (p *project) want(script string, options client.Options, lines ...string) *client.Report {
	p.Helper()
	report, got := p.run(p.load("report.sql", script), "result", options)
	if !slices.Equal(got, lines) {
		p.Errorf("%s\ngives %q, want %q", script, got, lines)
	}
	return report
}

func TestAnswers(t *testing.T) {
	p := newProject(t)
	text, err := os.ReadFile("testdata/answers.txt")
	p.must(err)
	for _, one := range strings.Split(strings.TrimSpace(string(text)), "\n\n")[1:] {
		want := strings.Split(one, "\n")
		query := want[0]
		_, got := p.run(p.load("report.sql", views+query), "result", client.Options{})
		if !strings.Contains(query[strings.LastIndex(query, ")")+1:], "order by") {
			slices.Sort(got[1:])
		}
		if !slices.Equal(got[1:], want[1:]) {
			t.Errorf("%s\ngives %q,\nwant  %q", query, got[1:], want[1:])
		}
	}
}

func TestColumnsAreNamedAsInDuckDB(t *testing.T) {
	newProject(t).want(views+`select A, t.b + 1, count(*), sum(distinct b), a::text, a as "Two words", a from t where s = 'y' group by all`, client.Options{},
		"a | (t.b + 1) | count_star() | sum(DISTINCT b) | CAST(a AS VARCHAR) | Two words | a_1", "1 | NULL | 1 | NULL | 1 | 1 | 1")
}

func TestAScriptReadsAndWritesFiles(t *testing.T) {
	p := newProject(t)
	p.write("in.csv", "id;price\n1;2,5\n2;-\n")
	p.want("\uFEFF-- name: prices\r\nINSTALL json; SET threads = 2;\r\n"+`
		CREATE TABLE prices AS FROM read_csv('in.csv', delim = ';', nullstr = '-', types = {'id': 'VARCHAR'});
		CREATE VIEW unread AS FROM 'missing.csv';
		CREATE OR REPLACE TABLE prices AS SELECT id || '!' AS id, price FROM prices;
		COPY prices TO 'out.txt' (DELIMITER '|', HEADER false);
		COPY (SELECT count(price) AS n FROM prices) TO 'out.json';
		SELECT 'earlier';
		FROM prices;`, client.Options{}, "id | price", "1! | 2.5", "2! | NULL")
	for file, want := range map[string]string{"out.txt": "1!|2.5\n2!|\n", "out.json": "{\"n\":1}\n"} {
		if got, _ := os.ReadFile(filepath.Join(p.dir, file)); string(got) != want {
			t.Errorf("%s holds %q", file, got)
		}
	}
	p.want("FROM read_csv('out.txt', header = false) LIMIT 1", client.Options{}, "column0 | column1", "1! | 2.5")
}

func TestPartitionsAndFileNames(t *testing.T) {
	p := newProject(t)
	p.want(`CREATE TABLE t AS FROM (VALUES (1, 'x', 5), (2, 'y', 6)) v(a, "b c", n);
		COPY t TO 'two' (FORMAT parquet, PARTITION_BY (A, "b c"), OVERWRITE_OR_IGNORE);
		COPY t TO 'one' (FORMAT json, PARTITION_BY a);
		COPY t TO 'flat.csv';
		SELECT 1 AS done`, client.Options{}, "done", "1")
	p.want("FROM read_parquet('two/*/*/*.parquet', filename = true)", client.Options{},
		"n | filename | a | b c", "5 | two/a=1/b c=x/data_0.parquet | 1 | x", "6 | two/a=2/b c=y/data_0.parquet | 2 | y")
	p.want("FROM read_json('one/a=2/*.json', filename = 'f', columns = {'n': 'INT'})", client.Options{}, "n | f", "6 | one/a=2/data_0.json")
	p.want("FROM read_csv('flat.csv', filename = true, columns = {'x': 'INT', 'y': 'TEXT', 'z': 'INT'}) LIMIT 1", client.Options{},
		"x | y | z | filename", "1 | x | 5 | flat.csv")
	p.want("FROM read_csv('flat.csv', filename = false) LIMIT 1", client.Options{}, "a | b c | n", "1 | x | 5")
}

func TestVariablesAreParameters(t *testing.T) {
	p := newProject(t)
	p.write("a.csv", "n\n1\n2\n3\n")
	p.write("b.csv", "n\n4\n5\n6\n")
	const script = `SET VARIABLE name = 'a'; SET VARIABLE least = 2; SET VARIABLE most = $least + 1; SET VARIABLE odd = [1, 3, 5];
		SELECT n, n IN $odd AS odd, $note AS note FROM read_csv(getvariable('name') || '.csv') WHERE n BETWEEN $least AND $most`
	p.want(script, client.Options{Set: map[string]string{"note": "'; --"}}, "n | odd | note", "2 | false | '; --", "3 | true | '; --")
	p.want(script, client.Options{Set: map[string]string{"note": "7", "name": "b", "least": "5", "odd": "6"}}, "n | odd | note", "5 | false | 7", "6 | true | 7")
}

func TestUntilTakesViewsAndCTEs(t *testing.T) {
	p := newProject(t)
	w := p.load("report.sql", views+"with sums as (select a as k, sum(b) as total from t where a = 3 group by a), unread(n) as (select 7) select k from sums")
	for name, want := range map[string][]string{"sums": {"k | total", "3 | 8"}, "unread": {"n", "7"}, "u": {"a | c", "1 | 10"}} {
		if _, got := p.run(w, name, client.Options{Until: []string{name}}); !slices.Equal(got[:2], want) {
			t.Errorf("%s gives %q", name, got)
		}
	}
}

func TestSQLAmongOtherOperators(t *testing.T) {
	p := newProject(t)
	p.write("total.sql", "select sum(twice) as total, (select count(*) from halves.rest) as others from Doubled;\n")
	w := p.load("flow.yaml", `
params: {below: 3}
operators:
  result:  {type: derive, input: total, columns: {both: total + others}}
  total:   {type: sql, file: total.sql}
  doubled: {type: sql, query: "with doubled as (select i * 2 as twice from halves.match) from doubled"}
  halves:  {type: split, input: numbers, where: i < $below}
  numbers: {type: sql, query: "select n as i from range(10) t(n)"}`)
	if _, got := p.run(w, "result", client.Options{}); !slices.Equal(got, []string{"total | others | both", "6 | 7 | 13"}) {
		t.Errorf("the result is %q", got)
	}
	w = p.load("loop.yaml", `
operators:
  first:  {type: sql, query: select 1 as n}
  start:  {type: loop_start, input: first}
  next:   {type: sql, query: select max(n) * 10 + $iteration as n from start}
  result: {type: loop_end, input: next, start: start, iterations: 3}`)
	if _, got := p.run(w, "result", client.Options{}); !slices.Equal(got, []string{"n", "1123"}) {
		t.Errorf("the loop gives %q", got)
	}
}

func TestAPivotFollowsItsData(t *testing.T) {
	p := newProject(t)
	const script = "create view wide as pivot 'in.csv' on k using sum(n); select * exclude (id) from wide where id = 1"
	p.write("in.csv", "id,k,n\n1,a,1\n1,a,2\n")
	p.want(script, client.Options{}, "a", "3")
	p.write("in.csv", "id,k,n\n1,a,1\n1,b,2\n")
	p.want(script, client.Options{}, "a | b", "1 | 2")
}

func TestSamples(t *testing.T) {
	p := newProject(t)
	for _, sample := range []string{"using sample 30", "using sample reservoir(30 rows) repeatable (7)", "tablesample 30 rows (reservoir, 7)"} {
		p.want("select count(distinct range) as n, max(range) > 30 as spread from range(1000) "+sample, client.Options{}, "n | spread", "30 | true")
	}
	p.want("select count(*) between 50 and 150 as tenth from range(1000) using sample 10%", client.Options{}, "tenth", "true")
	p.want("select count(*) < 30 as first from range(1000) where range < 500 using sample 30", client.Options{}, "first", "true")
}

func TestCSVIsReadAsInDuckDB(t *testing.T) {
	p := newProject(t)
	p.write("bare.csv", "1,2\n")
	p.write("odd.csv", ",code,code,n\r\n1,A ,x, 7\r\n2, ,\" y\",8 \r\n")
	p.write("slow.csv", "a,b\n A ,\"x\"\n\n B,  \n")
	for query, want := range map[string][]string{
		"describe from read_csv('bare.csv', header = false, types = {'column1': 'VARCHAR'})":                       {"column_name | column_type", "column0 | int", "column1 | text"},
		"select column0, length(code) as a, length(code_1) as b, n from 'odd.csv'":                                 {"column0 | a | b | n", "1 | 2 | 1 | 7", "2 | 1 | 2 | 8"},
		"select length(a) as a, length(b) as b from 'slow.csv'":                                                    {"a | b", "3 | 1", "2 | 2"},
		"select x || 1 as x, column1 from read_csv('bare.csv', header = false, all_varchar = true, names = ['x'])": {"x | column1", "11 | 2"},
		"describe read_csv('bare.csv', header = false, columns = {'a': 'DOUBLE', 'b': \"text\"})":                  {"column_name | column_type", "a | double", "b | text"},
	} {
		p.want("set timezone = 'UTC';"+query, client.Options{}, want...)
	}
}

func TestASeriesOfDates(t *testing.T) {
	p := newProject(t)
	p.want("select unnest(generate_series(date '2024-01-15', date '2024-03-15', interval 1 month))::date as d", client.Options{}, "d", "2024-01-15", "2024-02-15", "2024-03-15")
	p.want("select range::date as d from range(date '2024-03-01', date '2024-01-01', interval '-30' day)", client.Options{}, "d", "2024-03-01", "2024-01-31")
}

func TestUntilACTEOfAQueryThatOthersRead(t *testing.T) {
	p := newProject(t)
	w := p.load("flow.yaml", `
operators:
  total: {type: sql, query: with x as (select 1 as a) select a + 1 as b from x}
  start: {type: loop_start, input: total}
  next:  {type: sql, query: select b + 1 as b from start}
  end:   {type: loop_end, input: next, start: start, iterations: 2}`)
	if _, got := p.run(w, "x", client.Options{Until: []string{"x"}}); !slices.Equal(got, []string{"a", "1"}) {
		t.Errorf("x gives %q", got)
	}
}

func TestASubqueryIsAskedOnlyForJoinedRows(t *testing.T) {
	newProject(t).want(views+"select count(*) as n from t join (select 3 as k) on a = k where (select a from u where u.a = t.a) = 3", client.Options{}, "n", "2")
}

func TestWhatSeveralFiltersShareMovesAboveTheirCTE(t *testing.T) {
	p := newProject(t)
	const script = `with sizes as (select i, count(*) as n from range(2000000) t(i) group by i)
		select a.i, b.i as j from sizes a, sizes b where a.i between 7 and 8 and b.i = 1999990 and a.n = b.n order by all`
	plan, err := p.client.Plan(t.Context(), p.load("report.sql", script), client.Options{Explain: true})
	p.must(err)
	if explained := strings.Join(plan.Explanation, "\n"); !strings.Contains(explained, "keeps few rows, so it passes") {
		t.Errorf("the plan is\n%s", explained)
	}
	p.want(script, client.Options{}, "i | j", "7 | 1999990", "8 | 1999990")
}

// Trying every pair of these would take many minutes.
func TestNullableKeysAreHashed(t *testing.T) {
	newProject(t).want("select count(*) as n from (select nullif(i, 7) as x from range(300000) t(i)) a "+
		"join (select nullif(i, 7)::decimal(9,1) as y from range(300000) t(i)) b on x is not distinct from y", client.Options{}, "n", "300000")
}
