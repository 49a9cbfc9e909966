package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	spillBudget = "256MB"
	spillPeak   = 600 * megabyte
)

// grown names the workflows that also run on a tenth of the rows.
var grown = []string{"sort", "join", "aggregate"}

func spillPath(name string) string { return filepath.Join("spill", name+".yaml") }

// measureSpilling runs the other workflows in the folder spill, each of which holds far more than its budget.
func (b bench) measureSpilling(ctx context.Context) (figures []figure, err error) {
	paths, err := filepath.Glob(spillPath("*"))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if name := strings.TrimSuffix(filepath.Base(path), ".yaml"); !slices.Contains(grown, name) {
			cost, err := b.spill(ctx, name, b.spillRows)
			if err != nil {
				return nil, err
			}
			figures = append(figures, spillFigure(name, cost))
		}
	}
	return figures, nil
}

// measureSpillGrowth runs each of the grown workflows on all rows and on a tenth of them, in turn.
func (b bench) measureSpillGrowth(ctx context.Context) (figures []figure, err error) {
	for _, name := range grown {
		var times [2][]time.Duration
		var peak int64
		for range min(b.runs, longRuns) {
			for i, rows := range []int64{b.spillRows, b.spillRows / 10} {
				cost, err := b.spill(ctx, name, rows)
				if err != nil {
					return nil, err
				}
				times[i], peak = append(times[i], cost.Wall), max(peak, cost.PeakBytes)
			}
		}
		all, tenth := median(times[0]), median(times[1])
		figures = append(figures, spillFigure(name, engine.Cost{Wall: all, PeakBytes: peak}), growth(name, b.spillRows, all, tenth))
	}
	return figures, nil
}

func spillFigure(name string, cost engine.Cost) figure {
	f := peakBelow("spilling "+name, cost.PeakBytes, spillPeak)
	f.reprise.Seconds = cost.Wall.Seconds()
	return f
}

func (b bench) spill(ctx context.Context, name string, rows int64) (engine.Cost, error) {
	warehouse, err := b.warehouse()
	if err != nil {
		return engine.Cost{}, err
	}
	defer os.RemoveAll(warehouse) // it holds gigabytes
	w := b.Workflow(spillPath(name), warehouse)
	// Under the default limit, only the larger run would have to delete what it saved.
	if err := w.LimitWarehouse(ctx, "1TB"); err != nil {
		return engine.Cost{}, err
	}
	cost, err := w.Set("rows", fmt.Sprint(rows)).Within(spillBudget).Run(ctx, numbersBelow(rows))
	if err == nil {
		log.Printf("%s of %d rows took %.1f s", name, rows, cost.Wall.Seconds())
	}
	return cost, err
}

// growth compares the time for some rows with that for a tenth of them.
func growth(name string, rows int64, all, tenth time.Duration) figure {
	return compare("spilling "+name+" (against a tenth of the rows)", engine.Cost{Wall: all}, engine.Cost{Wall: tenth}).atMost(tenfold(rows), "(n log n)")
}

// tenfold returns how many times as long some rows may take as a tenth of them, if time grows as n log n.
func tenfold(rows int64) float64 { return 10 * math.Log(float64(rows)) / math.Log(float64(rows/10)) }
