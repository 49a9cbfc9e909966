package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// longRuns is the most runs of a measure that takes many seconds.
const longRuns = 3

func (b bench) editing(i int) func(context.Context) ([]figure, error) {
	return func(ctx context.Context) ([]figure, error) {
		s := sequences[i]
		log.Print("editing ", s.name)
		if wrote, err := b.WriteCSV(ctx); err != nil {
			return nil, err
		} else if wrote {
			time.Sleep(settleTime)
		}
		versions, err := s.versions()
		if err != nil {
			return nil, err
		}
		var ours, theirs, loaded []engine.Cost
		var last sitting
		for range min(b.runs, longRuns) {
			if last, err = b.sit(ctx, s, versions); err != nil {
				return nil, err
			}
			ours, theirs, loaded = append(ours, total(last.reprise)), append(theirs, total(last.duckdb)), append(loaded, last.loaded)
		}
		var figures []figure
		for i, v := range versions {
			f := compare(fmt.Sprintf("  %s: %s", v.Place, v.Purpose), last.reprise[i], last.duckdb[i], "", false)
			f.detail = true
			figures = append(figures, f)
		}
		reprise, duckdb := medianCost(ours), medianCost(theirs)
		return append(figures,
			compare("editing "+s.name, reprise, duckdb, "< DuckDB", reprise.Wall < duckdb.Wall),
			compare("editing "+s.name+" (against loaded tables)", reprise, medianCost(loaded), "", false),
		), nil
	}
}

func total(costs []engine.Cost) (sum engine.Cost) {
	for _, c := range costs {
		sum.Wall, sum.CPU = sum.Wall+c.Wall, sum.CPU+c.CPU
	}
	return sum
}
