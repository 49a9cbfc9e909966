package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

// Format is the kind of file that DuckDB reads its tables from.
type Format string

// The formats. Only lineitem exists as CSV, after WriteCSV.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
)

// DuckDB runs the query in a file on Parquet. A vacant answer is an error.
func (e *Engines) DuckDB(ctx context.Context, path string) (answer.Table, Cost, error) {
	tables, cost, err := e.Scripts(ctx, Parquet, 1, path)
	if err != nil {
		return answer.Table{}, cost, err
	}
	return tables[0], cost, nil
}

// AnyQuery is DuckDB for a query that was not written for these benchmarks. Its answer may be vacant.
func (e *Engines) AnyQuery(ctx context.Context, path string) (answer.Table, Cost, error) {
	query, err := os.ReadFile(path)
	if err != nil {
		return answer.Table{}, Cost{}, err
	}
	tables, cost, err := e.answers(ctx, Parquet, 1, path)
	if err != nil {
		return answer.Table{}, cost, err
	}
	return tables[0].For(string(query)), cost, nil
}

// Scripts runs SQL files in one process of DuckDB. They must give so many answers, and none vacant. Answers from CSV are
// rough, since its money is inferred to be doubles.
func (e *Engines) Scripts(ctx context.Context, format Format, answers int, paths ...string) ([]answer.Table, Cost, error) {
	tables, cost, err := e.answers(ctx, format, answers, paths...)
	if slices.ContainsFunc(tables, answer.Table.Vacant) {
		return nil, cost, fmt.Errorf("%s has no answer but null or no rows, and so cannot check a workflow", paths)
	}
	return tables, cost, err
}

// answers is Scripts that allows vacant answers.
func (e *Engines) answers(ctx context.Context, format Format, answers int, paths ...string) ([]answer.Table, Cost, error) {
	flags := []string{"-threads", fmt.Sprint(e.threads), "-data", e.data, "-format", string(format), "-python", Interpreter()}
	out, cost, err := e.run(ctx, e.duckdb, append(flags, paths...)...)
	if err != nil {
		return nil, cost, err
	}
	var tables []answer.Table
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var table answer.Table
		if err := decoder.Decode(&table); err != nil {
			return nil, cost, err
		}
		if format == CSV {
			table = table.Roughly()
		}
		tables = append(tables, table)
	}
	if len(tables) != answers {
		return nil, cost, fmt.Errorf("%s gave %d answers in place of %d", paths, len(tables), answers)
	}
	return tables, cost, nil
}

// SQL is Scripts for one script, which runs in a folder.
func (e *Engines) SQL(ctx context.Context, folder, script string, answers int) ([]answer.Table, Cost, error) {
	path := filepath.Join(folder, "script.sql")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return nil, Cost{}, err
	}
	defer os.Remove(path)
	return e.Scripts(ctx, Parquet, answers, path)
}

// WriteCSV writes lineitem.csv, with a header, beside the Parquet files, and reports whether it was absent.
func (e *Engines) WriteCSV(ctx context.Context) (bool, error) {
	path := filepath.Join(e.data, "lineitem.csv")
	if _, err := os.Stat(path); err == nil {
		return false, nil
	}
	draft, err := os.MkdirTemp(e.data, "unfinished-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(draft)
	if _, _, err := e.SQL(ctx, draft, "copy (from lineitem) to 'lineitem.csv' (header)", 0); err != nil {
		return false, err
	}
	return true, os.Rename(filepath.Join(draft, "lineitem.csv"), path)
}
