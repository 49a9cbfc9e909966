package main

import (
	"context"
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
	costs, err := inTurns(b.runs,
		func() (engine.Cost, error) { return b.firstRunOnCluster(ctx, want, 2) },
		func() (engine.Cost, error) { return b.firstRunOnCluster(ctx, want, 1, 1) })
	if err != nil {
		return nil, err
	}
	return clusterFigures(costs[0], costs[1]), nil
}

func (b bench) firstRunOnCluster(ctx context.Context, want answer.Table, cores ...int) (engine.Cost, error) {
	warehouse, err := b.warehouse()
	if err != nil {
		return engine.Cost{}, err
	}
	return b.Query(clusterQuery.workflow(), warehouse).RunOnCluster(ctx, want, cores...)
}

func clusterFigures(one, two engine.Cost) []figure {
	return []figure{compare(string(clusterQuery)+" on two 1-core nodes", two, one).atMost(clusterFactor, "one 2-core node")}
}
