package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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

func TestWorkflowsAgreeWithDuckDB(t *testing.T) {
	engines, err := engine.Build(t.Context(), t.TempDir(), smallData(t), 2)
	if err != nil {
		t.Fatal(err)
	}
	queries, err := findQueries("q*")
	if err != nil {
		t.Fatal(err)
	}
	for _, q := range queries {
		t.Run(string(q), func(t *testing.T) {
			want, _, err := engines.DuckDB(t.Context(), q.sql())
			if err != nil || len(want.Rows) == 0 {
				t.Fatalf("DuckDB gave %d rows: %v", len(want.Rows), err)
			}
			w := engines.Query(q.workflow(), t.TempDir())
			if _, err := w.Run(t.Context(), want); err != nil {
				t.Fatal(err)
			}
			if _, err := w.Rerun(t.Context(), want); err != nil {
				t.Fatal(err)
			}
			if _, err := engines.Query(q.workflow(), t.TempDir()).RunOnCluster(t.Context(), want, 1, 1); err != nil {
				t.Fatal(err)
			}

			_, err = engines.Query(q.workflow(), t.TempDir()).Rerun(t.Context(), want)
			if err == nil || !strings.Contains(err.Error(), "nothing had changed") {
				t.Errorf("a run on an empty warehouse passes for an unchanged one: %v", err)
			}
			want.Rows[0][0].Text = "1" + want.Rows[0][0].Text
			if _, err := w.Run(t.Context(), want); err == nil || !strings.Contains(err.Error(), "wrong answer") {
				t.Errorf("a changed digit is not noticed: %v", err)
			}
		})
	}
}
