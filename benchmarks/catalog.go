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
	var workflows []engine.Workflow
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
		workflows = append(workflows, w)
	}
	costs := make([][]engine.Cost, len(workflows))
	for range 1 + b.runs {
		for i, w := range workflows {
			cost, err := w.Rerun(ctx, want)
			if costs[i] = append(costs[i], cost); err != nil {
				return nil, err
			}
		}
	}
	few, many := medianCost(costs[0][1:]), medianCost(costs[1][1:]) // the first warms the page cache
	return []figure{
		{name: fmt.Sprintf("unchanged, %d catalog rows", fewRows), reprise: spell(few)},
		{
			name: fmt.Sprintf("unchanged, %d catalog rows", manyRows), reprise: spell(many), ratio: ratio(many, few),
			target: fmt.Sprintf("≤ %.1f× with %d", catalogFactor, fewRows), met: many.Wall.Seconds() <= catalogFactor*few.Wall.Seconds(),
		},
	}, nil
}
