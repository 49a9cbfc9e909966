package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const excelSpeedup = 3

// workbookRows are the sizes of the workbooks, which have eight columns of mixed types.
var workbookRows = []int{10_000, 250_000}

// measureExcel compares a first run that reads a workbook with pandas.read_excel. Reprise's time is that of its whole process,
// which also writes the rows. Pandas's is that of the call alone, without starting Python or importing.
func (b bench) measureExcel(ctx context.Context, sizes []int) (figures []figure, _ error) {
	for _, rows := range sizes {
		log.Printf("excel: %d rows", rows)
		ours, theirs, err := b.timeWorkbook(ctx, rows)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("A workbook of %d rows", rows)
		peak := peakBelow(name+", peak memory (against pandas)", ours.PeakBytes, memoryLimit)
		peak.against = held(theirs.PeakBytes)
		figures = append(figures, speedup(name+" (against pandas)", ours, theirs).atLeast(excelSpeedup), peak)
	}
	return figures, nil
}

func (b bench) timeWorkbook(ctx context.Context, rows int) (ours, theirs engine.Cost, err error) {
	folder, err := b.warehouse()
	if err != nil {
		return ours, theirs, err
	}
	defer os.RemoveAll(folder)
	book, want, got := filepath.Join(folder, "orders.xlsx"), filepath.Join(folder, "want.parquet"), filepath.Join(folder, "got.parquet")
	if _, _, err := b.Python(ctx, "excel/orders.py", fmt.Sprint(rows), book, want); err != nil {
		return ours, theirs, err
	}
	inReprise := func() (engine.Cost, error) {
		defer os.Remove(got)
		cost, _, err := b.runOnce(ctx, "excel/read.yaml", "--set", "from="+book, "--set", "out="+got)
		if err != nil {
			return cost, err
		}
		return cost, b.SameRows(ctx, want, got, true)
	}
	costs, err := inWarmTurns(min(b.runs, longRuns), inReprise, b.readInPandas(ctx, book, rows))
	if err != nil {
		return ours, theirs, err
	}
	return costs[0], costs[1], nil
}

func (b bench) readInPandas(ctx context.Context, book string, rows int) trial {
	return func() (engine.Cost, error) {
		out, cost, err := b.Python(ctx, "excel/with_pandas.py", book)
		if err != nil {
			return cost, err
		}
		var read int
		var wall, cpu float64
		if _, err := fmt.Sscan(string(out), &read, &wall, &cpu); err != nil || read != rows {
			return cost, fmt.Errorf("pandas printed %q for %d rows", out, rows)
		}
		cost.Wall = time.Duration(wall * float64(time.Second))
		cost.CPU = time.Duration(cpu * float64(time.Second))
		return cost, nil
	}
}
