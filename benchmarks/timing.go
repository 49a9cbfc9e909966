package main

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// longRuns is the most runs of a measure that takes many seconds.
const longRuns = 3

// trial runs something once.
type trial func() (engine.Cost, error)

// inTurns is inWarmTurns after an untimed round, which warms the page cache.
func inTurns(runs int, trials ...trial) ([]engine.Cost, error) {
	if _, err := inWarmTurns(1, trials...); err != nil {
		return nil, err
	}
	return inWarmTurns(runs, trials...)
}

// inWarmTurns gives each trial's median. They take turns, so that a slow spell of the machine falls on all of them.
func inWarmTurns(runs int, trials ...trial) ([]engine.Cost, error) {
	costs := make([][]engine.Cost, len(trials))
	for range runs {
		for i, try := range trials {
			cost, err := try()
			if err != nil {
				return nil, err
			}
			costs[i] = append(costs[i], cost)
		}
	}
	medians := make([]engine.Cost, len(trials))
	for i := range medians {
		medians[i] = medianCost(costs[i])
	}
	return medians, nil
}

// runOnce runs a workflow on an empty warehouse, and also gives the bytes that it stored there.
func (b bench) runOnce(ctx context.Context, path string, flags ...string) (cost engine.Cost, stored int64, err error) {
	warehouse, err := b.warehouse()
	if err != nil {
		return cost, 0, err
	}
	defer os.RemoveAll(warehouse)
	if cost, err = b.Workflow(path, warehouse).Flags(flags...).RunUnchecked(ctx); err != nil {
		return cost, 0, err
	}
	return cost, folderSize(warehouse), nil
}

// firstRun is a trial of a query's workflow on an empty warehouse. An earlier trial may fill in want.
func (b bench) firstRun(ctx context.Context, path string, want *answer.Table, flags ...string) trial {
	return func() (engine.Cost, error) {
		warehouse, err := b.warehouse()
		if err != nil {
			return engine.Cost{}, err
		}
		defer os.RemoveAll(warehouse)
		return b.Query(path, warehouse).Flags(flags...).Run(ctx, *want)
	}
}

// duckDB is a trial of a query's SQL. It leaves the answer in want.
func (b bench) duckDB(ctx context.Context, format engine.Format, q query, want *answer.Table) trial {
	return func() (engine.Cost, error) {
		tables, cost, err := b.Scripts(ctx, format, 1, q.sql())
		if err == nil {
			*want = tables[0]
		}
		return cost, err
	}
}

// medianCost gives the median times and the highest peak.
func medianCost(costs []engine.Cost) engine.Cost {
	var wall, cpu []time.Duration
	var peak int64
	for _, c := range costs {
		wall, cpu, peak = append(wall, c.Wall), append(cpu, c.CPU), max(peak, c.PeakBytes)
	}
	return engine.Cost{Wall: median(wall), CPU: median(cpu), PeakBytes: peak}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
