package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	// firstRunFactor is how many times DuckDB's time a run on an empty warehouse may take.
	firstRunFactor = 3
	// yardstick is the query whose time in DuckDB an unchanged run must beat.
	yardstick query = "q06"
)

// targeted lists the queries whose first run is held to firstRunFactor.
var targeted = []query{"q01", "q03", "q06"}

// round is one run of each kind, back to back, so that a slow spell of the machine falls on both engines.
type round struct{ duckdb, first, yardstick, unchanged engine.Cost }

// measureQueries gives the first runs of all queries, their mean, and then the unchanged runs.
func (b bench) measureQueries(ctx context.Context, queries []query) ([]figure, error) {
	var firsts, unchanged []figure
	var all []round
	for _, q := range queries {
		log.Print("running ", q)
		rounds := make([]round, 1+b.runs)
		for i := range rounds {
			var err error
			if rounds[i], err = b.round(ctx, q); err != nil {
				return nil, err
			}
		}
		m := medians(rounds[1:]) // the first warms the page cache
		firsts, unchanged = append(firsts, m.firstRun(q)), append(unchanged, m.unchangedRun(q))
		all = append(all, m)
	}
	return slices.Concat(firsts, []figure{meanRatio(all)}, unchanged), nil
}

// meanRatio gives the geometric mean of the first runs' ratios to DuckDB.
func meanRatio(rounds []round) figure {
	var logs float64
	for _, r := range rounds {
		logs += math.Log(r.first.Wall.Seconds() / r.duckdb.Wall.Seconds())
	}
	return figure{name: "first runs, geometric mean", ratio: fmt.Sprintf("%.2f×", math.Exp(logs/float64(len(rounds))))}
}

func (b bench) round(ctx context.Context, q query) (round, error) {
	want, cost, err := b.DuckDB(ctx, q.sql())
	r := round{duckdb: cost, yardstick: cost}
	if err != nil {
		return r, err
	}
	warehouse, err := b.warehouse()
	if err != nil {
		return r, err
	}
	w := b.Query(q.workflow(), warehouse)
	if r.first, err = w.Run(ctx, want); err != nil {
		return r, err
	}
	if q != yardstick {
		if _, r.yardstick, err = b.DuckDB(ctx, yardstick.sql()); err != nil {
			return r, err
		}
	}
	r.unchanged, err = w.Rerun(ctx, want)
	return r, err
}

func (r round) firstRun(q query) figure {
	target := ""
	if slices.Contains(targeted, q) {
		target = fmt.Sprintf("≤ %d× DuckDB", firstRunFactor)
	}
	return compare(string(q)+" first run", r.first, r.duckdb, target, r.first.Wall <= firstRunFactor*r.duckdb.Wall)
}

func (r round) unchangedRun(q query) figure {
	return compare(string(q)+" unchanged", r.unchanged, r.yardstick,
		"< DuckDB's "+string(yardstick), r.unchanged.Wall < r.yardstick.Wall)
}

func compare(name string, reprise, duckdb engine.Cost, target string, met bool) figure {
	return figure{name: name, reprise: spell(reprise), duckdb: spell(duckdb), ratio: ratio(reprise, duckdb), target: target, met: met}
}

func spell(c engine.Cost) string {
	return fmt.Sprintf("%.3f s (%.2f CPU)", c.Wall.Seconds(), c.CPU.Seconds())
}

func ratio(c, base engine.Cost) string {
	return fmt.Sprintf("%.2f×", c.Wall.Seconds()/base.Wall.Seconds())
}

func medians(rounds []round) round {
	of := func(pick func(round) engine.Cost) engine.Cost {
		var costs []engine.Cost
		for _, r := range rounds {
			costs = append(costs, pick(r))
		}
		return medianCost(costs)
	}
	return round{
		duckdb:    of(func(r round) engine.Cost { return r.duckdb }),
		first:     of(func(r round) engine.Cost { return r.first }),
		yardstick: of(func(r round) engine.Cost { return r.yardstick }),
		unchanged: of(func(r round) engine.Cost { return r.unchanged }),
	}
}

func medianCost(costs []engine.Cost) engine.Cost {
	var wall, cpu []time.Duration
	for _, c := range costs {
		wall, cpu = append(wall, c.Wall), append(cpu, c.CPU)
	}
	return engine.Cost{Wall: median(wall), CPU: median(cpu)}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
