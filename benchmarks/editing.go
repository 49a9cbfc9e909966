package main

import (
	"context"
	"fmt"
	"log"

	"github.com/reprise-flow/reprise/benchmarks/internal/edit"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// How many times quicker than DuckDB the sequences must be: as a geometric mean, and each.
const editingFactor, sequenceFactor = 5, 3

// measureEditing sits through each wanted sequence several times. It has no untimed round, which would take too long.
func (b bench) measureEditing(ctx context.Context) ([]figure, error) {
	var figures, totals []figure
	for _, s := range sequences {
		if !b.wants("editing") && !b.wants(s.measure()) {
			continue
		}
		if s.format == engine.CSV {
			if err := b.ensureCSV(ctx); err != nil {
				return nil, err
			}
		}
		more, over, err := b.timeSequence(ctx, s)
		if err != nil {
			return nil, err
		}
		figures, totals = append(figures, more...), append(totals, over)
	}
	if len(totals) == len(sequences) {
		figures = append(figures, mean("editing", totals).atLeast(editingFactor))
	}
	return figures, nil
}

// measureSQLEditing sits through the edits of one SQL file.
func (b bench) measureSQLEditing(ctx context.Context) ([]figure, error) {
	figures, _, err := b.timeSequence(ctx, sqlSequence)
	return figures, err
}

// timeSequence gives all figures of a sequence, and apart the one against DuckDB starting over.
func (b bench) timeSequence(ctx context.Context, s sequence) (figures []figure, over figure, err error) {
	log.Print("editing ", s.name)
	versions, err := s.versions()
	if err != nil {
		return nil, over, err
	}
	sittings := make([]sitting, min(b.runs, longRuns))
	for i := range sittings {
		if sittings[i], err = b.sit(ctx, s, versions); err != nil {
			return nil, over, err
		}
	}
	over, loaded := sequenceFigures(s, sittings)
	return append(editFigures(s, versions, sittings), over, loaded), over, nil
}

// sequenceFigures compares a sequence's total with DuckDB starting over, and with DuckDB on loaded tables.
func sequenceFigures(s sequence, sittings []sitting) (over, loaded figure) {
	reprise := medianOf(sittings, func(t sitting) engine.Cost { return total(t.reprise) })
	over = speedup("editing "+s.name, reprise, medianOf(sittings, func(t sitting) engine.Cost { return total(t.duckdb) })).atLeast(s.factor())
	loaded = speedup("editing "+s.name+" (against loaded tables)", reprise, medianOf(sittings, func(t sitting) engine.Cost { return t.loaded }))
	over.bar, loaded.bar = bar{kind: editingBar, label: s.title}, bar{kind: loadedBar, label: s.title}
	return over, loaded
}

func editFigures(s sequence, versions []edit.Version, sittings []sitting) (figures []figure) {
	for i, v := range versions {
		figures = append(figures, speedup(fmt.Sprintf("%s %d, %s: %s", s.name, i, v.Place, v.Purpose),
			medianOf(sittings, func(t sitting) engine.Cost { return t.reprise[i] }),
			medianOf(sittings, func(t sitting) engine.Cost { return t.duckdb[i] })).asDetail())
	}
	return figures
}

func medianOf(sittings []sitting, pick func(sitting) engine.Cost) engine.Cost {
	var costs []engine.Cost
	for _, t := range sittings {
		costs = append(costs, pick(t))
	}
	return medianCost(costs)
}

func total(costs []engine.Cost) (sum engine.Cost) {
	for _, c := range costs {
		sum.Wall, sum.CPU, sum.PeakBytes = sum.Wall+c.Wall, sum.CPU+c.CPU, max(sum.PeakBytes, c.PeakBytes)
	}
	return sum
}
