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

// measureSpilling runs each workflow in the folder spill, which holds far more than its budget.
func (b bench) measureSpilling(ctx context.Context) (figures []figure, err error) {
	paths, err := filepath.Glob(filepath.Join("spill", "*.yaml"))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		log.Print("running ", path)
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		sizes, runs := []int64{b.spillRows}, 1
		if slices.Contains(grown, name) {
			sizes, runs = append(sizes, b.spillRows/10), min(b.runs, longRuns)
		}
		times, peak := make([][]time.Duration, len(sizes)), int64(0)
		for run := range runs * len(sizes) {
			size := run % len(sizes)
			cost, err := b.spill(ctx, path, sizes[size])
			if err != nil {
				return nil, err
			}
			times[size], peak = append(times[size], cost.Wall), max(peak, cost.PeakBytes)
		}
		f := peakBelow("spilling "+name, peak, spillPeak)
		f.reprise.Seconds = median(times[0]).Seconds()
		figures = append(figures, f)
		if len(sizes) > 1 {
			figures = append(figures, growth(name, b.spillRows, median(times[0]), median(times[1])))
		}
	}
	return figures, nil
}

func (b bench) spill(ctx context.Context, path string, rows int64) (engine.Cost, error) {
	warehouse, err := b.warehouse()
	if err != nil {
		return engine.Cost{}, err
	}
	defer os.RemoveAll(warehouse) // it holds gigabytes
	return b.Workflow(path, warehouse).Set("rows", fmt.Sprint(rows)).Within(spillBudget).Run(ctx, totals("rows", rows, rows*(rows-1)/2))
}

// growth compares the time for some rows with that for a tenth of them.
func growth(name string, rows int64, all, tenth time.Duration) figure {
	allowed := 10 * math.Log(float64(rows)) / math.Log(float64(rows/10))
	return compare("spilling "+name+" (against a tenth of the rows)", engine.Cost{Wall: all}, engine.Cost{Wall: tenth}).atMost(allowed, "(n log n)")
}
