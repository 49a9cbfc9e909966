package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	megabyte    = 1_000_000
	memoryLimit = 300 * megabyte
)

// totals is an answer of one row: a count, and a sum named total.
func totals(counted string, count, total int64) answer.Table {
	return answer.Table{
		Columns: []answer.Column{{Name: counted, Type: "BIGINT"}, {Name: "total", Type: "BIGINT"}},
		Rows:    [][]answer.Cell{{{Text: fmt.Sprint(count)}, {Text: fmt.Sprint(total)}}},
	}
}

// numbersBelow is the count and the sum of the numbers from 0 up to rows.
func numbersBelow(rows int64) answer.Table { return totals("rows", rows, rows*(rows-1)/2) }

// measureMemory streams far more than the limit, through one process and across two nodes.
func (b bench) measureMemory(ctx context.Context) ([]figure, error) {
	alone, err := b.peak("peak memory, 100M rows", "memory/stream.yaml", func(w engine.Workflow) (engine.Cost, error) {
		const evens = 50_000_000
		return w.Run(ctx, totals("evens", evens, evens*(evens-1)))
	})
	if err != nil {
		return nil, err
	}
	across, err := b.peak("peak of a node, slow consumer", "memory/slow-consumer.yaml", func(w engine.Workflow) (engine.Cost, error) {
		const rows = 40_000_000
		return w.RunOnCluster(ctx, totals("rows", rows, 2*rows*(rows-1)+6*rows), 1, 1)
	})
	return []figure{alone, across}, err
}

// peak gives the highest peak of all runs of a workflow.
func (b bench) peak(name, path string, run func(engine.Workflow) (engine.Cost, error)) (figure, error) {
	log.Print("running ", path)
	var peak int64
	for range b.runs {
		warehouse, err := b.warehouse()
		if err != nil {
			return figure{}, err
		}
		cost, err := run(b.Workflow(path, warehouse))
		if err != nil {
			return figure{}, err
		}
		peak = max(peak, cost.PeakBytes)
	}
	if peak == 0 {
		return figure{}, errors.New("this system does not report peak memory")
	}
	return peakBelow(name, peak, memoryLimit), nil
}
