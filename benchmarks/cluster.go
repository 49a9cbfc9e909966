package main

import (
	"context"
	"fmt"
	"log"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	// clusterQuery has two joins and a shuffle.
	clusterQuery query = "q03"
	// clusterFactor is how many times one two-core node's time two one-core nodes may take.
	clusterFactor = 2
)

// measureCluster times first runs on the same two cores' worth of nodes, in one process and in two.
func (b bench) measureCluster(ctx context.Context) ([]figure, error) {
	log.Print("running ", clusterQuery, " on nodes")
	want, _, err := b.DuckDB(ctx, clusterQuery.sql())
	if err != nil {
		return nil, err
	}
	var one, two []engine.Cost
	for range 1 + b.runs {
		together, err := b.firstRunOnCluster(ctx, want, 2)
		if err != nil {
			return nil, err
		}
		apart, err := b.firstRunOnCluster(ctx, want, 1, 1)
		if err != nil {
			return nil, err
		}
		one, two = append(one, together), append(two, apart)
	}
	return clusterFigures(medianCost(one[1:]), medianCost(two[1:])), nil // the first warms the page cache
}

func (b bench) firstRunOnCluster(ctx context.Context, want answer.Table, cores ...int) (engine.Cost, error) {
	warehouse, err := b.warehouse()
	if err != nil {
		return engine.Cost{}, err
	}
	return b.Query(clusterQuery.workflow(), warehouse).RunOnCluster(ctx, want, cores...)
}

func clusterFigures(one, two engine.Cost) []figure {
	return []figure{
		{name: string(clusterQuery) + ", one 2-core node", reprise: spell(one)},
		{
			name: string(clusterQuery) + ", two 1-core nodes", reprise: spell(two), ratio: ratio(two, one),
			target: fmt.Sprintf("≤ %d× one node", clusterFactor), met: two.Wall <= clusterFactor*one.Wall,
		},
	}
}
