package main

import (
	"context"
	"testing"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

func TestChangingDataGivesDuckDBsAnswers(t *testing.T) {
	b := bench{Engines: enginesOn(t, ""), options: options{runs: 1}, scratch: t.TempDir()}
	b.baseline = b.Reprise()
	small := dailySize{days: 4, rows: 500, longRows: 20_000, history: 2}
	for name, c := range map[string]struct {
		take    func(context.Context, dailySize) ([]figure, error)
		figures int
	}{
		"daily": {b.measureDaily, 6}, "daily-growth": {b.measureDailyGrowth, 6}, "appended": {b.measureAppended, 1},
		"daily-first": {b.measureDailyFirstRuns, 3}, "daily-warehouse": {b.measureDailyWarehouse, 2},
	} {
		figures, err := c.take(t.Context(), small)
		if err != nil || len(figures) != c.figures {
			t.Errorf("%s gave %d figures and %v", name, len(figures), err)
		}
	}
}

// Otherwise a stale answer would pass.
func TestEachChangeOfTheDataChangesTheAnswer(t *testing.T) {
	ctx := t.Context()
	f, err := bench{Engines: enginesOn(t, ""), scratch: t.TempDir()}.newSalesFolder(ctx, engine.CSV, 4, 500)
	must(t, err)
	changes := map[string]func() error{"grown": func() error { return f.grow(ctx, 5) }, "edited": f.voidASale}
	for _, kind := range fileChanges {
		changes[kind] = func() error { return f.change(ctx, kind, 4, 0, 1) }
	}
	for name, change := range changes {
		before, _, err := f.answer(ctx)
		must(t, err)
		must(t, change())
		after, _, err := f.answer(ctx)
		if must(t, err); before.CheckTable(after) == nil {
			t.Errorf("the answer is the same after a file is %s", name)
		}
	}
}
