package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// productsSQL gives the table that sales are joined to. salesSQL gives some rows of a day, and takes the day, the
// first row's id and the count. The values depend on the id alone.
const (
	productsSQL = `select i as product, 'product ' || i as name, 'category ' || hash(i) % 25 as category from range(10000) t(i)`
	salesSQL    = `select id, timestamp '%[1]s' + to_seconds((id - %[2]d) * 86400 // %[3]d) as sold_at, (hash(id, 1) %% 10000)::bigint as product,
['north', 'south', 'east', 'west', 'centre', 'coast', 'islands', 'abroad'][(hash(id, 2) %% 8)::int + 1] as region,
(hash(id, 3) %% 9 + 1)::bigint as quantity, ((hash(id, 4) %% 20000 + 100) / 100)::decimal(9, 2) as price,
case hash(id, 5) %% 10 when 0 then 'void' when 1 then 'open' else 'paid' end as status
from range(%[2]d, %[2]d + %[3]d) t(id)`
)

// salesFolder is a table of products, and a folder with a file of sales for each day. The measures change it, so it is
// generated for each.
type salesFolder struct {
	bench
	path   string
	format engine.Format
	// days counts the days so far, and ids the rows that have been made. rows is the size of a day.
	days      int
	ids, rows int64
}

// newSalesFolder generates a folder, which the caller removes.
func (b bench) newSalesFolder(ctx context.Context, format engine.Format, days int, rows int64) (*salesFolder, error) {
	log.Printf("generating %d × %d rows of %s", days, rows, format)
	path, err := os.MkdirTemp(b.scratch, "sales-")
	if err != nil {
		return nil, err
	}
	f := &salesFolder{bench: b, path: path, format: format, rows: rows}
	f.Engines = b.On(path)
	if err := os.Mkdir(filepath.Join(path, "sales"), 0o750); err != nil {
		return nil, err
	}
	if err := f.execute(ctx, fmt.Sprintf("copy (%s) to 'products.%s';\n", productsSQL, format)); err != nil {
		return nil, err
	}
	return f, f.addDays(ctx, days)
}

func (f *salesFolder) remove() { _ = os.RemoveAll(f.path) } // what is left goes with the scratch folder

func (f *salesFolder) execute(ctx context.Context, script string) error {
	_, _, err := f.SQL(ctx, f.path, script, 0)
	return err
}

func dateOf(day int) string {
	return time.Date(2025, time.January, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// file returns a day's path inside the folder.
func (f *salesFolder) file(day int) string { return fmt.Sprintf("sales/%s.%s", dateOf(day), f.format) }

// newRows returns a query for rows that no file has had.
func (f *salesFolder) newRows(day int, rows int64) string {
	f.ids += rows
	return fmt.Sprintf(salesSQL, dateOf(day), f.ids-rows, rows)
}

// writeDays creates or replaces the files of some days.
func (f *salesFolder) writeDays(ctx context.Context, first, count int) error {
	var script strings.Builder
	for day := first; day < first+count; day++ {
		fmt.Fprintf(&script, "copy (%s) to '%s';\n", f.newRows(day, f.rows), f.file(day))
	}
	return f.execute(ctx, script.String())
}

func (f *salesFolder) addDays(ctx context.Context, count int) error {
	f.days += count
	return f.writeDays(ctx, f.days-count, count)
}

// grow appends rows to the first day's CSV file.
func (f *salesFolder) grow(ctx context.Context, rows int64) error {
	if err := f.execute(ctx, fmt.Sprintf("copy (%s) to 'more.csv' (header false)", f.newRows(0, rows))); err != nil {
		return err
	}
	more, err := os.ReadFile(filepath.Join(f.path, "more.csv"))
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(f.path, f.file(0)), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(more)
	return errors.Join(err, file.Close())
}

// voidASale changes one row in the middle of the first day's CSV file, in place.
func (f *salesFolder) voidASale() (err error) {
	file, err := os.OpenFile(filepath.Join(f.path, f.file(0)), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	middle, text := info.Size()/2, make([]byte, 4096)
	if _, err := file.ReadAt(text, middle); err != nil {
		return err
	}
	_, err = file.WriteAt(bytes.Replace(text, []byte("paid"), []byte("void"), 1), middle)
	return err
}

// answer has DuckDB run the query from the start.
func (f *salesFolder) answer(ctx context.Context) (answer.Table, engine.Cost, error) {
	query, err := os.ReadFile(filepath.Join("daily", "query.sql"))
	if err != nil {
		return answer.Table{}, engine.Cost{}, err
	}
	tables, cost, err := f.SQL(ctx, f.path, strings.ReplaceAll(string(query), "${format}", string(f.format)), 1)
	if err != nil {
		return answer.Table{}, cost, err
	}
	if f.format == engine.CSV {
		return tables[0].Roughly(), cost, nil
	}
	return tables[0], cost, nil
}

func (f *salesFolder) workflowPath() string { return filepath.Join("daily", string(f.format)+".yaml") }

func (f *salesFolder) warehousePath() string { return filepath.Join(f.path, "warehouse") }

// workflow returns the folder's workflow, on the warehouse that lasts as long as the folder.
func (f *salesFolder) workflow() engine.Workflow { return f.Query(f.workflowPath(), f.warehousePath()) }

// run runs both engines on the files as they are, and checks Reprise's answer.
func (f *salesFolder) run(ctx context.Context) (reprise, duckdb engine.Cost, err error) {
	want, duckdb, err := f.answer(ctx)
	if err == nil {
		reprise, err = f.workflow().Run(ctx, want)
	}
	return reprise, duckdb, err
}
