package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// How many times as long Reprise may take.
const (
	meanFactor, worstFactor = 0.9, 3 // as DuckDB, on an empty warehouse
	csvFactor               = 2      // as DuckDB, from CSV
	unchangedFactor         = 3      // as `reprise version`, with nothing to do
	savingFactor            = 1.15   // as with --no-cache
)

// firstRuns is what a query took in DuckDB, and in Reprise on an empty warehouse with and without saving.
type firstRuns struct {
	query                     query
	duckdb, reprise, uncached engine.Cost
}

// measureFirstRuns takes the measures queries and saving, which share their runs.
func (b bench) measureFirstRuns(ctx context.Context) (figures []figure, err error) {
	all, err := b.timeFirstRuns(ctx, b.runs, b.wants("saving"))
	if err != nil {
		return nil, err
	}
	if b.wants("queries") {
		figures = firstRunFigures(all)
	}
	if b.wants("saving") {
		figures = append(figures, inMeasure("saving", savingFigures(all))...)
	}
	return figures, nil
}

// measureLargeQueries is the measure queries on ten times the data.
func (b bench) measureLargeQueries(ctx context.Context) ([]figure, error) {
	data, err := b.ensureTables(ctx, 10*b.scale)
	if err != nil {
		return nil, err
	}
	b.Engines = b.On(data)
	all, err := b.timeFirstRuns(ctx, min(b.runs, longRuns), false)
	if err != nil {
		return nil, err
	}
	figures := firstRunFigures(all)
	for i := range figures {
		figures[i].name = fmt.Sprintf("scale %d: %s", 10*b.scale, figures[i].name)
		figures[i].bar = bar{}
	}
	return figures, nil
}

func (b bench) timeFirstRuns(ctx context.Context, runs int, uncached bool) (all []firstRuns, err error) {
	for _, q := range b.queries {
		log.Print("running ", q)
		var want answer.Table
		trials := []trial{b.duckDB(ctx, engine.Parquet, q, &want), b.firstRun(ctx, q.workflow(), &want)}
		if uncached {
			trials = append(trials, b.firstRun(ctx, q.workflow(), &want, "--no-cache"))
		}
		costs, err := inTurns(runs, trials...)
		if err != nil {
			return nil, err
		}
		costs = append(costs, engine.Cost{}) // in case saving is not wanted
		all = append(all, firstRuns{query: q, duckdb: costs[0], reprise: costs[1], uncached: costs[2]})
	}
	return all, nil
}

func firstRunFigures(all []firstRuns) []figure {
	var each []figure
	for _, r := range all {
		f := compare(string(r.query)+" first run", r.reprise, r.duckdb).asDetail()
		f.bar = bar{kind: queryBar, label: string(r.query)}
		each = append(each, f)
	}
	return append(each, mean("first run", each).atMost(meanFactor, "DuckDB"), worst(each).atMost(worstFactor, "DuckDB"))
}

func savingFigures(all []firstRuns) []figure {
	var each []figure
	for _, r := range all {
		each = append(each, compare(string(r.query)+" saving", r.reprise, r.uncached).asDetail())
	}
	return append(each, mean("saving", each).atMost(savingFactor, "--no-cache"), worst(each).atMost(savingFactor, "--no-cache"))
}

// measureUnchanged compares a run that has nothing to do with the least that the program can do.
func (b bench) measureUnchanged(ctx context.Context) ([]figure, error) {
	var each []figure
	for _, q := range b.queries {
		log.Print("running ", q, " unchanged")
		costs, err := b.timeUnchanged(ctx, q)
		if err != nil {
			return nil, err
		}
		each = append(each, compare(string(q)+" unchanged", costs[0], costs[1]).asDetail())
	}
	return append(each, worst(each).atMost(unchangedFactor, "reprise version")), nil
}

func (b bench) timeUnchanged(ctx context.Context, q query) ([]engine.Cost, error) {
	want, _, err := b.DuckDB(ctx, q.sql())
	if err != nil {
		return nil, err
	}
	warehouse, err := b.warehouse()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(warehouse)
	w := b.Query(q.workflow(), warehouse)
	if _, err := w.Run(ctx, want); err != nil {
		return nil, err
	}
	return inTurns(b.runs,
		func() (engine.Cost, error) { return w.Rerun(ctx, want) },
		func() (engine.Cost, error) { return b.Version(ctx) })
}

// measureCSV runs query 1 from a file whose types both engines infer.
func (b bench) measureCSV(ctx context.Context) ([]figure, error) {
	if err := b.ensureCSV(ctx); err != nil {
		return nil, err
	}
	log.Print("running q01 from CSV")
	var want answer.Table
	costs, err := inTurns(min(b.runs, longRuns), b.duckDB(ctx, engine.CSV, "q01", &want),
		b.firstRun(ctx, filepath.Join("csv", "q01.yaml"), &want))
	if err != nil {
		return nil, err
	}
	return []figure{compare("q01 from CSV", costs[1], costs[0]).atMost(csvFactor, "DuckDB")}, nil
}
