package main

import (
	"context"
	"fmt"
	"log"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	fewRows, manyRows = 100, 100_000
	// catalogFactor is how many times as long an unchanged run may take with many rows as with few.
	catalogFactor = 1.5
)

// measureCatalog times an unchanged run on a small catalog and on a large one, in turns.
func (b bench) measureCatalog(ctx context.Context) ([]figure, error) {
	log.Print("running catalog/small.yaml")
	want := totals("evens", 500, 500*499)
	var trials []trial
	for _, rows := range []int{fewRows, manyRows} {
		warehouse, err := b.warehouse()
		if err != nil {
			return nil, err
		}
		w := b.Workflow("catalog/small.yaml", warehouse)
		if _, err := w.Run(ctx, want); err != nil {
			return nil, err
		}
		if err := engine.FillCatalog(ctx, b.scratch, warehouse, rows); err != nil {
			return nil, err
		}
		trials = append(trials, func() (engine.Cost, error) { return w.Rerun(ctx, want) })
	}
	costs, err := inTurns(b.runs, trials...)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("unchanged, %d catalog rows", manyRows)
	return []figure{compare(name, costs[1], costs[0]).atMost(catalogFactor, fmt.Sprint("with ", fewRows))}, nil
}
