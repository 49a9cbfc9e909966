package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/edit"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// sequence is a folder in editing/, with a workflow.yaml, the same as query.sql, a load.sql and the edits.
type sequence struct {
	name, title string
	format      engine.Format
	// outputs names the operators that match the answers of query.sql, in order.
	outputs []string
}

var sequences = []sequence{
	{"report", "Report over CSV", engine.CSV, []string{"result"}},
	{"join", "Join of eight tables", engine.Parquet, []string{"result"}},
	{"branches", "Four branches", engine.Parquet, []string{"trend", "customers", "delays", "brands"}},
	{"python", "Slow Python step", engine.Parquet, []string{"result"}},
	{"groups", "Join into many groups", engine.Parquet, []string{"result"}},
	{"windows", "Windows", engine.Parquet, []string{"result"}},
}

// sqlSequence has no workflow.yaml: Reprise runs its query.sql too. It is in no mean.
var sqlSequence = sequence{"sql", "One SQL file", engine.Parquet, []string{"result"}}

func (s sequence) fromSQL() bool { return s.name == sqlSequence.name }

// factor is how many times quicker than DuckDB starting over the sequence must be.
func (s sequence) factor() float64 {
	if s.fromSQL() {
		return editingFactor
	}
	return sequenceFactor
}

func (s sequence) measure() string { return "editing-" + s.name }

func (s sequence) versions() ([]edit.Version, error) {
	return edit.Read(filepath.Join("editing", s.name))
}

// sitting is one pass through a sequence.
type sitting struct {
	// reprise and duckdb have a cost for each version.
	reprise, duckdb []engine.Cost
	// loaded is one process of DuckDB that loads the tables and then runs every version.
	loaded engine.Cost
}

// sit makes the edits one by one, from an empty warehouse. After each, DuckDB starts over and Reprise runs.
func (b bench) sit(ctx context.Context, s sequence, versions []edit.Version) (sitting, error) {
	folder, err := os.MkdirTemp(b.scratch, "editing-")
	if err != nil {
		return sitting{}, err
	}
	defer os.RemoveAll(folder)
	project := filepath.Join(folder, "project")
	workflow := filepath.Join(project, "workflow.yaml")
	if s.fromSQL() {
		workflow = filepath.Join(project, "report.sql")
	}
	w := b.Query(workflow, filepath.Join(folder, "warehouse")).With("REPRISE_PYTHON=" + engine.Interpreter())

	var took sitting
	var before []answer.Table
	scripts := []string{filepath.Join("editing", s.name, "load.sql")}
	for i, v := range versions {
		fail := func(err error) (sitting, error) { return took, fmt.Errorf("%s, %s: %w", s.name, v.Purpose, err) }
		own := filepath.Join(folder, fmt.Sprint(i))
		for _, to := range []string{project, own} {
			if err := v.Write(to); err != nil {
				return fail(err)
			}
		}
		script := filepath.Join(own, "query.sql")
		if s.fromSQL() {
			if err := b.copyScript(workflow, script); err != nil {
				return fail(err)
			}
		}
		want, duckdb, err := b.Scripts(ctx, s.format, len(s.outputs), script)
		if err != nil {
			return fail(err)
		}
		if v.Place != edit.Wording && reflect.DeepEqual(want, before) {
			return fail(errors.New("the edit leaves the answer as it was, so a stale result would pass"))
		}
		reprise, err := w.RunUnchecked(ctx)
		for o := 0; o < len(want) && err == nil; o++ {
			err = w.Check(ctx, s.outputs[o], want[o])
		}
		if err != nil {
			return fail(err)
		}
		took.reprise, took.duckdb = append(took.reprise, reprise), append(took.duckdb, duckdb)
		scripts, before = append(scripts, script), want
	}
	_, took.loaded, err = b.Scripts(ctx, s.format, len(versions)*len(s.outputs), scripts...)
	return took, err
}
