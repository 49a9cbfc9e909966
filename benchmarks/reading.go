package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// wayOut is a way to read a stored result.
type wayOut struct {
	name   string
	reader engine.Reader
	// format is that of `reprise show`, and the ending of the file. The Go library has none.
	format string
	// options are those with which DuckDB writes the same, if it can.
	options string
}

// storedTable is the same rows in Reprise's warehouse, and in a database file of DuckDB's in the folder.
type storedTable struct {
	engine.Workflow
	node   *engine.Cluster
	folder string
	rows   int64
}

// measureReading times each way of reading a million stored rows, in one process and through a node.
func (b bench) measureReading(ctx context.Context) ([]figure, error) {
	large := sizes[len(sizes)-1]
	b, err := b.onWideData(ctx, tuningSuite, large)
	if err != nil {
		return nil, err
	}
	return b.timeWaysOut(ctx, programs, int64(large.rows/5))
}

// timeWaysOut stores plain.parquet, which has so many rows, and reads it in every way. It compiles into the folder bin.
func (b bench) timeWaysOut(ctx context.Context, bin string, rows int64) (figures []figure, err error) {
	library, err := engine.BuildLibraryReader(ctx, bin)
	if err != nil {
		return nil, err
	}
	t, err := b.store(ctx, rows)
	defer os.RemoveAll(t.folder)
	if err != nil {
		return nil, err
	}
	defer func() {
		_, stopErr := t.node.Stop()
		err = errors.Join(err, stopErr)
	}()
	for _, way := range []wayOut{
		{"show as CSV", b.Show(), "csv", "format csv"},
		{"show as JSON Lines", b.Show(), "jsonl", "format json"},
		{"show as Parquet", b.Show(), "parquet", "format parquet"},
		{"show as Arrow", b.Show(), "arrow", ""},
		{"show as a table", b.Show(), "table", ""},
		{"Result in Go", library, "", ""},
	} {
		log.Print("reading: ", way.name)
		more, err := b.timeWayOut(ctx, t, way)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", way.name, err)
		}
		figures = append(figures, more...)
	}
	return figures, nil
}

func (b bench) store(ctx context.Context, rows int64) (t storedTable, err error) {
	if t.folder, err = b.warehouse(); err != nil {
		return t, err
	}
	warehouse := filepath.Join(t.folder, "warehouse")
	t.Workflow = b.Query(filepath.Join("reading", "events.yaml"), warehouse)
	t.rows = rows
	if _, err = t.RunUnchecked(ctx); err != nil {
		return t, err
	}
	if _, _, err = b.SQL(ctx, t.folder, "attach 'stored.duckdb';\ncreate table stored.result as from plain;\ndetach stored", 0); err != nil {
		return t, err
	}
	t.node, err = b.StartCluster(ctx, warehouse, b.threads)
	return t, err
}

func (b bench) timeWayOut(ctx context.Context, t storedTable, way wayOut) ([]figure, error) {
	file := func(engine string) string { return filepath.Join(t.folder, engine+"."+way.format) }
	var flags []string
	if way.format != "" {
		flags = []string{"--format", way.format}
	}
	trials := []trial{
		func() (engine.Cost, error) { return t.Read(ctx, way.reader, nil, file("alone"), flags...) },
		func() (engine.Cost, error) { return t.Read(ctx, way.reader, t.node, file("node"), flags...) },
	}
	want := filepath.Join(b.Data(), "plain.parquet")
	if way.options != "" {
		want = file("duckdb")
		trials = append(trials, b.copyInDuckDB(ctx, "attach 'stored.duckdb' (read_only);\n", job{SQL: "from stored.result", Copy: way.options}, want))
	}
	costs, err := inWarmTurns(min(b.runs, longRuns), trials...)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(b.checkRead(ctx, t, way, want, file("alone")), b.checkRead(ctx, t, way, want, file("node"))); err != nil {
		return nil, err
	}
	costs[1].CPU = 0 // the client's is only a part
	if way.options == "" {
		return []figure{{name: way.name, reprise: spent(costs[0])}, compare(way.name+", through a node (against one process)", costs[1], costs[0])}, nil
	}
	return []figure{
		compare(way.name, costs[0], costs[2]).atMost(jobFactor, "DuckDB"),
		compare(way.name+", through a node", costs[1], costs[2]).atMost(jobFactor, "DuckDB"),
	}, nil
}

// checkRead returns an error unless a way out has put the table's rows in the file got.
func (b bench) checkRead(ctx context.Context, t storedTable, way wayOut, want, got string) error {
	if way.format != "" && way.format != "table" {
		return b.sameRows(ctx, want, got, true)
	}
	text, err := os.ReadFile(got)
	switch {
	case err != nil:
		return err
	case way.format == "":
		return numbersBelow(t.rows).Check(string(text))
	case !strings.Contains(strings.ReplaceAll(string(text), ",", ""), fmt.Sprint(t.rows-40, " more rows")):
		return fmt.Errorf("the table does not show 40 of %d rows:\n%s", t.rows, text)
	}
	return nil
}
