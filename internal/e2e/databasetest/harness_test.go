package databasetest

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/workflow"
)

const (
	postgres = "postgres"
	mysql    = "mysql"
	sqlite   = "sqlite"
)

// project is a folder with a node, and an empty database.
type project struct {
	*testing.T
	engine, dir, url string
	client           *client.Client
	// db is the test's own connection.
	db *sql.DB
}

// on runs a test for some engines, or else for all.
func on(t *testing.T, test func(p *project), engines ...string) {
	t.Parallel()
	if engines == nil {
		engines = []string{postgres, mysql, sqlite}
	}
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(newProject(t, engine))
		})
	}
}

func newProject(t *testing.T, engine string) *project {
	p := &project{T: t, engine: engine, dir: t.TempDir()}
	var err error
	switch engine {
	case postgres:
		p.url = testkit.Postgres(t)
		p.db, err = sql.Open("pgx", p.url+"&default_query_exec_mode=exec")
	case mysql:
		p.url, p.db = testkit.MySQL(t)
	default:
		p.url = "sqlite:shop.db"
		p.db, err = sql.Open("sqlite", filepath.Join(p.dir, "shop.db"))
	}
	p.must(err)
	n, err := node.Start(t.Context(), node.Config{Dir: p.dir})
	p.must(err)
	p.client = n.Client()
	t.Cleanup(func() {
		p.must(n.Close())
		p.must(p.db.Close())
	})
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) exec(statements ...string) {
	p.Helper()
	for _, statement := range statements {
		_, err := p.db.ExecContext(p.Context(), statement)
		p.must(err)
	}
}

// holds compares the rows of a query, as the database itself gives them, with a bar between cells.
func (p *project) holds(query string, want ...string) {
	p.Helper()
	rows, err := p.db.QueryContext(p.Context(), query)
	p.must(err)
	defer rows.Close()
	names, err := rows.Columns()
	p.must(err)
	var got []string
	for rows.Next() {
		cells := make([]any, len(names))
		for i := range cells {
			cells[i] = &sql.NullString{}
		}
		p.must(rows.Scan(cells...))
		var texts []string
		for _, cell := range cells {
			texts = append(texts, map[bool]string{true: cell.(*sql.NullString).String, false: "NULL"}[cell.(*sql.NullString).Valid])
		}
		got = append(got, strings.Join(texts, "|"))
	}
	if p.must(rows.Err()); !slices.Equal(got, want) {
		p.Errorf("%s gives %q, want %q", query, got, want)
	}
}

// load writes a workflow, in which URL stands for the database's. Unless the text has a section, it is that of the operators.
func (p *project) load(text string) *workflow.Workflow {
	p.Helper()
	if !strings.Contains(text, "operators:") {
		text = "operators:\n  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
	}
	path := filepath.Join(p.dir, "flow.yaml")
	p.must(os.WriteFile(path, []byte(strings.ReplaceAll(text, "URL", fmt.Sprintf("%q", p.url))), 0o666))
	w, err := workflow.Load(path)
	p.must(err)
	return w
}

func (p *project) run(text string, options ...client.Options) *client.Report {
	p.Helper()
	report, err := p.client.Run(p.Context(), p.load(text), append(options, client.Options{})[0])
	p.must(err)
	return report
}

// fails runs a workflow, and wants an error with some words.
func (p *project) fails(text, words string) {
	p.Helper()
	if _, err := p.client.Run(p.Context(), p.load(text), client.Options{}); err == nil || !strings.Contains(err.Error(), words) {
		p.Errorf("%s\ngives %v, want %q", text, err, words)
	}
}

// shown returns an operator's rows from the last run as JSON lines, and its columns' types.
func (p *project) shown(operator string) (lines []string, types string) {
	p.Helper()
	w, err := workflow.Load(filepath.Join(p.dir, "flow.yaml"))
	p.must(err)
	result, err := p.client.Result(p.Context(), w, "", operator)
	p.must(err)
	defer result.Release()
	for _, f := range result.Schema().Fields() {
		types += f.Type.String() + ";"
	}
	format, err := display.FormatNamed("jsonl")
	p.must(err)
	var text strings.Builder
	p.must(format.Write(&text, result, math.MaxInt64))
	return strings.FieldsFunc(text.String(), func(c rune) bool { return c == '\n' }), types
}

// gives runs a workflow, and compares the rows of its operator out.
func (p *project) gives(text string, want ...string) *client.Report {
	p.Helper()
	report := p.run(text)
	if got, _ := p.shown("out"); !slices.Equal(got, want) {
		p.Errorf("%s\ngives %s\n want %s", text, got, want)
	}
	return report
}

func (p *project) address() *url.URL {
	address, err := url.Parse(p.url)
	p.must(err)
	return address
}

// ran lists the operators of which a step ran.
func ran(report *client.Report) string {
	var names []string
	for _, step := range report.Steps {
		if step.Status == client.Retained {
			names = append(names, step.Operator)
		}
	}
	return strings.Join(slices.Compact(names), " ")
}

// quoted returns a text as YAML.
func quoted(text string) string {
	spelled, _ := json.Marshal(text)
	return string(spelled)
}
