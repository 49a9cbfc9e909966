package agree

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
	"github.com/reprise-flow/reprise/internal/vec"
)

// relation is an operator's output, and the table of the same name in DuckDB.
//
// That table has one more column, place: a list that sorts as the rows do. Rows that have no order among themselves
// share a place, which ends in 0.
type relation struct {
	name    string
	schema  vec.Schema
	ordered bool
	rows    int
	// slack has, for each column in which DuckDB's own arithmetic rounds, SQL that tells if GOT is near enough to WANT.
	slack map[string]string
}

const unordered = "[0]::bigint[] as place"

func (r relation) columns() string { return commas(r.schema, nameOf) }

// order sorts the rows by their place and, where that leaves a tie, by their values.
func (r relation) order() string { return "place, " + r.columns() }

// flow is a workflow in the making, whose operators DuckDB computes as they are added.
type flow struct {
	duck
	*rand.Rand
	folder string
	// oneZero keeps -0 out of the sources. Where values break a tie, -0 comes before 0, which DuckDB cannot be told.
	oneZero bool
	// text is the workflow's operators, each with its SQL as a comment.
	text    strings.Builder
	names   int
	watched []relation
}

func newFlow(t *testing.T, r *rand.Rand) *flow {
	return &flow{duck: openDuck(t), Rand: r, folder: t.TempDir()}
}

// fresh returns a name that has not been used.
func (f *flow) fresh(stem string) string {
	f.names++
	return fmt.Sprint(stem, f.names)
}

// add adds an operator, with its settings as YAML and a query that gives its rows and their places.
func (f *flow) add(operator, settings, query string, ordered bool) relation {
	f.t.Helper()
	name := f.fresh(operator)
	fmt.Fprintf(&f.text, "  # %q\n  %s: {type: %s, %s}\n", query, name, operator, settings)
	f.exec("create table %s as %s", name, query)
	return relation{name: name, schema: f.schema("(select * exclude (place) from " + name + ")"), ordered: ordered, rows: f.count(name)}
}

// source adds a reader of random rows, which lie in several files.
func (f *flow) source(rows int, columns []domain, mixOf func() mix) relation {
	var drawn, paths, parts []string
	used := map[string]int{}
	for _, d := range columns {
		if f.oneZero {
			d.awkward = only(d.awkward, func(text string) bool { return !strings.Contains(text, "-0.0") || d.typ.Kind == vec.KindDecimal })
		}
		used[d.family]++
		drawn = append(drawn, fmt.Sprintf("%s as %s_%d", d.draw(f.Rand, mixOf()), d.family, used[d.family]))
	}
	files := 1 + f.IntN(3)
	for i := range files {
		path := f.path(f.fresh("input") + ".parquet")
		f.exec("copy (select %s from range(%d, %d) t(i)) to %s (row_group_size 4096)",
			strings.Join(drawn, ", "), rows*i/files, rows*(i+1)/files, quote(path))
		paths = append(paths, yaml(path))
		parts = append(parts, quote(path))
	}
	return f.add("read_parquet", "time_types: true, path: ["+strings.Join(paths, ", ")+"]",
		"select *, [row_number() over ()] as place from read_parquet(["+strings.Join(parts, ", ")+"])", true)
}

func (f *flow) path(name string) string { return filepath.Join(f.folder, name) }

// write adds a writer of a format, and returns the path of its file.
func (f *flow) write(r relation, format string) string {
	path := f.path(r.name + "." + format)
	fmt.Fprintf(&f.text, "  %s: {type: write_%s, input: %s, path: %s}\n", f.fresh("write"), format, r.name, yaml(path))
	return path
}

// watch has check compare a relation.
func (f *flow) watch(r relation) {
	if !slices.ContainsFunc(f.watched, func(w relation) bool { return w.name == r.name }) {
		f.write(r, "parquet")
		f.watched = append(f.watched, r)
	}
}

// report is the part of a run's report that is of use here.
type report struct{ Steps []step }

type step struct {
	SpilledBytes int64 `json:"spilled_bytes"`
}

func (r report) spilled() bool {
	return slices.ContainsFunc(r.Steps, func(s step) bool { return s.SpilledBytes > 0 })
}

// check runs the workflow on an empty warehouse, and fails at the first watched relation that is not as in DuckDB.
func (f *flow) check(flags ...string) (done report) {
	f.t.Helper()
	path := f.path("workflow.yaml")
	must(f.t, os.WriteFile(path, []byte("operators:\n"+f.text.String()), 0o600))
	args := append([]string{"run", path, "--json", "--warehouse", f.path(f.fresh("warehouse"))}, flags...)
	out, _, err := engine.Execute(f.t.Context(), "", nil, program, args...)
	if err != nil {
		f.t.Fatalf("%v\n%s", err, &f.text)
	}
	must(f.t, json.Unmarshal(out, &done))
	for _, r := range f.watched {
		path := f.path(r.name + ".parquet")
		if err := f.compare("read_parquet("+quote(path)+")", r, r.equal); err != nil {
			f.t.Fatalf("%s with %s: %v\n%s", r.name, flags, err, &f.text)
		}
		must(f.t, os.Remove(path))
	}
	return done
}

func (r relation) exact(c vec.Field) bool { return r.slack[c.Name] == "" }

// equal is SQL that compares a column of got and want. Which of 0 and -0 stands for both is up to each engine.
func (r relation) equal(c vec.Field) string {
	test := "GOT is not distinct from WANT"
	if !r.exact(c) {
		test += " or " + r.slack[c.Name]
	}
	return strings.NewReplacer("GOT", "got."+c.Name, "WANT", "want."+c.Name).Replace(test)
}

// compare returns an error unless a table has the columns and rows of a relation, and its order if it has one.
func (f *flow) compare(got string, want relation, equal func(vec.Field) string) error {
	if schema := f.schema(got); !slices.Equal(schema, want.schema) {
		return fmt.Errorf("got the columns %v, want %v", schema, want.schema)
	}
	if rows := f.count(got); rows != want.rows {
		return fmt.Errorf("got %d rows, want %d", rows, want.rows)
	}
	number := func(from, order string) string {
		if !want.ordered {
			inexact := only(want.schema, func(c vec.Field) bool { return !want.exact(c) })
			order = "order by " + commas(slices.Concat(only(want.schema, want.exact), inexact), nameOf)
		}
		return fmt.Sprintf("(select row_number() over (%s) as n, %s from %s)", order, want.columns(), from)
	}
	differing := commas(want.schema, func(c vec.Field) string {
		return fmt.Sprintf("case when (%s) is not true then %s end", equal(c), quote(c.Name))
	})
	if rows := f.rows(`select n, concat_ws(', ', %s) as differing, got::text, want::text from %s got join %s want using (n)
		where differing <> '' order by n limit 1`, differing, number(got, ""), number(want.name, "order by place")); rows != nil {
		return fmt.Errorf("row %d differs in %s:\n got %s\nwant %s", rows[0]...)
	}
	return nil
}

// yaml quotes text.
func yaml(text string) string {
	quoted, _ := json.Marshal(text) // any string can be
	return string(quoted)
}
