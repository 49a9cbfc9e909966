package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// smallData returns the public TPC-H files at scale 0.01. Without them the test is skipped, except in CI.
func smallData(t *testing.T) string {
	t.Helper()
	data := filepath.Join("..", "..", "shared", "data", "tpch-sf0.01")
	if _, err := os.Stat(data); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("CI lacks the public test data: ", err)
		}
		t.Skip("needs the public test data: ", err)
	}
	return data
}

// substitutes holds, for each query whose standard answer is null or zero at scale 0.01, a parameter that gives more.
var substitutes = map[query]struct{ name, standard, value string }{
	"q08": {"nation", "BRAZIL", "PERU"},
	"q17": {"brand", "Brand#23", "Brand#11"},
}

// smallSQL returns the path of a query's SQL, with its substitute if it has one.
func smallSQL(t *testing.T, q query) string {
	t.Helper()
	s, substituted := substitutes[q]
	if !substituted {
		return q.sql()
	}
	sql, err := os.ReadFile(q.sql())
	must(t, err)
	path := filepath.Join(t.TempDir(), "query.sql")
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(sql), s.standard, s.value)), 0o600))
	return path
}

// smallQuery returns a query's workflow and DuckDB's answer, both with its substitute if it has one.
func smallQuery(t *testing.T, engines *engine.Engines, q query) (func(warehouse string) engine.Workflow, answer.Table) {
	t.Helper()
	s, substituted := substitutes[q]
	want, _, err := engines.DuckDB(t.Context(), smallSQL(t, q))
	must(t, err)
	return func(warehouse string) engine.Workflow {
		w := engines.Query(q.workflow(), warehouse)
		if substituted {
			w = w.Set(s.name, s.value)
		}
		return w
	}, want
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWorkflowsAgreeWithDuckDB(t *testing.T) {
	engines := enginesOn(t, smallData(t))
	queries, err := findQueries("q*")
	if len(queries) != 22 {
		t.Fatalf("found %d queries: %v", len(queries), err)
	}
	shared := t.TempDir()
	cluster, err := engines.StartCluster(t.Context(), shared, 1, 1, 1, 1)
	must(t, err)
	defer func() {
		_, err := cluster.Stop()
		must(t, err)
	}()

	for _, q := range queries {
		t.Run(string(q), func(t *testing.T) {
			workflow, want := smallQuery(t, engines, q)
			alone := workflow(t.TempDir())
			_, err := alone.Run(t.Context(), want)
			must(t, err)
			_, err = alone.Rerun(t.Context(), want)
			must(t, err)
			_, err = workflow(shared).RunOn(t.Context(), cluster, want)
			must(t, err)
			_, err = workflow(shared).Flags("--joins", "shuffle", "--no-cache").RunOn(t.Context(), cluster, want)
			must(t, err)
		})
	}

	t.Run("the checks can fail", func(t *testing.T) {
		fails := func(err error, cause string) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want %q", err, cause)
			}
		}
		workflow, want := smallQuery(t, engines, "q06")
		_, err := workflow(t.TempDir()).Rerun(t.Context(), want)
		fails(err, "nothing had changed")
		want.Rows[0][0].Text += "1"
		_, err = workflow(t.TempDir()).Run(t.Context(), want)
		fails(err, "wrong answer")
		_, err = workflow(t.TempDir()).RunOnCluster(t.Context(), want, 1, 1)
		fails(err, "wrong answer")
		_, _, err = engines.DuckDB(t.Context(), query("q17").sql())
		fails(err, "no answer but null")
	})
}
