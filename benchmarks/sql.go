package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// How many times as long as in DuckDB the same SQL may take.
const (
	sqlFactor, sqlWorstFactor = 1, 2 // TPC-H and the wide benchmark: as a geometric mean, and each
	folderFactor              = 1.5  // the queries of -folder, as a geometric mean
)

// measureSQLQueries is the measure queries, with the text that DuckDB gets in place of each workflow.
func (b bench) measureSQLQueries(ctx context.Context) ([]figure, error) {
	var paths []string
	for _, q := range b.queries {
		paths = append(paths, q.sql())
	}
	t, err := b.timeQueryFiles(ctx, paths, b.runs, b.DuckDB)
	return t.figures("TPC-H from SQL", sqlFactor, sqlWorstFactor), err
}

// measureFolder runs the queries in -folder on the Parquet files beside them. Without that flag it measures nothing.
func (b bench) measureFolder(ctx context.Context) ([]figure, error) {
	if b.folder == "" {
		log.Print("skipping sql-folder, which needs -folder")
		return nil, nil
	}
	folder, err := filepath.Abs(b.folder)
	if err != nil {
		return nil, err
	}
	paths, err := fs.Glob(os.DirFS(folder), b.queryGlob+".sql")
	if err != nil || paths == nil {
		return nil, fmt.Errorf("nothing in %s matches %s.sql", folder, b.queryGlob)
	}
	for i, name := range paths {
		paths[i] = filepath.Join(folder, name)
	}
	b.Engines = b.On(folder)
	t, err := b.timeQueryFiles(ctx, paths, min(b.runs, longRuns), b.AnyQuery)
	return t.figures(filepath.Base(folder), folderFactor, 0), err
}

// answerer runs the query in a file in DuckDB.
type answerer func(ctx context.Context, path string) (answer.Table, engine.Cost, error)

// timeQueryFiles runs each file's query in both engines by turns, in Reprise on an empty warehouse, and checks every answer.
func (b bench) timeQueryFiles(ctx context.Context, paths []string, runs int, duckDB answerer) (t tally, err error) {
	if err := readTables(b.Data()); err != nil {
		return t, err
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".sql") + " from SQL"
		err := b.tallied(ctx, &t, name, func(ctx context.Context) (figure, error) {
			costs, err := b.timeQueryFile(ctx, path, runs, duckDB)
			if err != nil {
				return figure{}, err
			}
			return compare(name, costs[1], costs[0]), nil
		})
		if err != nil {
			return t, err
		}
	}
	return t, nil
}

// timeQueryFile gives the costs of DuckDB and of Reprise.
func (b bench) timeQueryFile(ctx context.Context, path string, runs int, duckDB answerer) ([]engine.Cost, error) {
	script := filepath.Join(b.scratch, filepath.Base(path))
	if err := b.copyScript(script, path); err != nil {
		return nil, err
	}
	var want answer.Table
	return inWarmTurns(runs,
		func() (cost engine.Cost, err error) {
			want, cost, err = duckDB(ctx, path)
			return cost, err
		},
		b.firstRun(ctx, script, &want))
}

// measureSQLJobs runs a suite's counted jobs from the COPY statement that DuckDB gets.
func (b bench) measureSQLJobs(ctx context.Context, s suite) ([]figure, error) {
	var t tally
	err := b.eachJob(ctx, s, func(b bench, j job, z size) error {
		if j.Uncounted != "" {
			return nil
		}
		j.fromSQL = true
		name := fmt.Sprintf("%s, %s, from SQL", j.name, z.name)
		return b.tallied(ctx, &t, name, func(ctx context.Context) (figure, error) {
			r, err := b.timeJob(ctx, j, min(b.runs, longRuns))
			return compare(name, r.reprise, r.duckdb), err
		})
	})
	return t.figures(s.measure+" from SQL", sqlFactor, sqlWorstFactor), err
}
