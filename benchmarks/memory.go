package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

const (
	streamWorkflow = "memory/stream.yaml"
	megabyte       = 1_000_000
	memoryLimit    = 300 * megabyte
)

// streamAnswer is the count and sum of the even numbers below 100 million.
var streamAnswer = answer.Table{
	Columns: []answer.Column{{Name: "evens", Type: "BIGINT"}, {Name: "total", Type: "BIGINT"}},
	Rows:    [][]answer.Cell{{{Text: "50000000"}, {Text: fmt.Sprint(int64(50_000_000 * 49_999_999))}}},
}

// measureMemory gives the highest peak of all runs.
func (b bench) measureMemory(ctx context.Context) (figure, error) {
	log.Print("running ", streamWorkflow)
	var peak int64
	for range b.runs {
		warehouse, err := b.warehouse()
		if err != nil {
			return figure{}, err
		}
		cost, err := b.Workflow(streamWorkflow, warehouse).Run(ctx, streamAnswer)
		if err != nil {
			return figure{}, err
		}
		peak = max(peak, cost.PeakBytes)
	}
	if peak == 0 {
		return figure{}, errors.New("this system does not report peak memory")
	}
	return figure{
		name: "peak memory, 100M rows", reprise: fmt.Sprintf("%d MB", peak/megabyte),
		target: fmt.Sprintf("< %d MB", memoryLimit/megabyte), met: peak < memoryLimit,
	}, nil
}
