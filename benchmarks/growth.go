package main

import (
	"context"
	"fmt"
	"log"
	"runtime"

	"github.com/reprise-flow/reprise/internal/spill"
)

const (
	// scaleFactor is how many times as long a query may take on ten times the data.
	scaleFactor = 12
	// coresFactor is how many times quicker two cores must be than one.
	coresFactor = 1.7
)

var growthQueries = []query{"q01", "q03", "q09", "q18"}

// measureScale times first runs on the tables, and on ten times as much.
func (b bench) measureScale(ctx context.Context) (figures []figure, err error) {
	for _, q := range b.among(growthQueries) {
		data, err := b.ensureTables(ctx, 10*b.scale)
		if err != nil {
			return nil, err
		}
		log.Print("running ", q, " at scale ", 10*b.scale)
		large := b
		large.Engines = b.On(data)
		var trials []trial
		for _, at := range []bench{large, b} {
			want, _, err := at.DuckDB(ctx, q.sql())
			if err != nil {
				return nil, err
			}
			trials = append(trials, at.firstRun(ctx, q.workflow(), &want))
		}
		costs, err := inTurns(min(b.runs, longRuns), trials...)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("%s at scale %d", q, 10*b.scale)
		figures = append(figures,
			compare(name, costs[0], costs[1]).atMost(scaleFactor, fmt.Sprint("scale ", b.scale)),
			peakBelow(name+", peak memory", costs[0].PeakBytes, spill.DefaultLimit()))
	}
	return figures, nil
}

// measureCores times first runs with two threads and with one, whatever -threads says.
func (b bench) measureCores(ctx context.Context) (figures []figure, err error) {
	if runtime.GOMAXPROCS(0) < 2 {
		log.Print("skipping cores: there is only one")
		return nil, nil
	}
	one, two := b, b
	one.Engines, two.Engines = b.WithThreads(1), b.WithThreads(2)
	for _, q := range b.among(growthQueries) {
		log.Print("running ", q, " on one core and on two")
		want, _, err := b.DuckDB(ctx, q.sql())
		if err != nil {
			return nil, err
		}
		costs, err := inTurns(b.runs, two.firstRun(ctx, q.workflow(), &want), one.firstRun(ctx, q.workflow(), &want))
		if err != nil {
			return nil, err
		}
		figures = append(figures, speedup(string(q)+" on two cores (against one)", costs[0], costs[1]).atLeast(coresFactor))
	}
	return figures, nil
}
