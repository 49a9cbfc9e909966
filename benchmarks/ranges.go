package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// rangeRows is the larger of the two sizes of the range join.
const rangeRows = 10_000_000

// measureRanges times a join that has only a range condition, and the same with a tenth of both of its inputs.
func (b bench) measureRanges(ctx context.Context) ([]figure, error) {
	log.Print("running the range join")
	costs, err := inTurns(min(b.runs, longRuns), b.joinRanges(ctx, rangeRows), b.joinRanges(ctx, rangeRows/10))
	if err != nil {
		return nil, err
	}
	return []figure{compare("Range join (against a tenth of the rows)", costs[0], costs[1]).atMost(tenfold(rangeRows), "(n log n)")}, nil
}

func (b bench) joinRanges(ctx context.Context, rows int64) trial {
	return func() (engine.Cost, error) {
		warehouse, err := b.warehouse()
		if err != nil {
			return engine.Cost{}, err
		}
		defer os.RemoveAll(warehouse)
		w := b.Workflow(filepath.Join("growth", "ranges.yaml"), warehouse).Set("numbers", fmt.Sprint(rows)).Set("ranges", fmt.Sprint(rows/10))
		return w.Run(ctx, numbersBelow(rows))
	}
}
