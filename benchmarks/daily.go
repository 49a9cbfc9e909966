package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// dailySize is how large the measures of changing data are.
type dailySize struct {
	// days files have rows each. For the growth with the count of files, they have a tenth of that.
	days int
	rows int64
	// longRows is the size of the one file that grows, and history how many daily runs fill a warehouse.
	longRows int64
	history  int
	// settle is how long new files are left alone before a first run.
	settle time.Duration
}

var (
	// A row of CSV has about 53 bytes, so the long file has 1 GB.
	fullDailySize = dailySize{days: 365, rows: 100_000, longRows: 19_000_000, history: 100, settle: settleTime}
	dailyFormats  = []engine.Format{engine.CSV, engine.Parquet}
	// dailySpeedups says how many times quicker than DuckDB a run must be after one file has changed.
	dailySpeedups = map[engine.Format]float64{engine.CSV: 30, engine.Parquet: 5}
	fileChanges   = []string{"added", "changed", "removed"}
)

const (
	appendedSpeedup = 5
	// These bound the time with ten times the files, that of a first run against the baseline's, and a warehouse's size
	// against a fresh one's.
	tenfoldFilesFactor = 3
	baselineFactor     = 1.1
	warehouseFactor    = 2
)

// change makes one of fileChanges, in one of some rounds. The days that it picks are spread over the folder's first ones,
// and none is picked twice, so the folder is never as it was before.
func (f *salesFolder) change(ctx context.Context, kind string, firstDays, round, rounds int) error {
	day := (2*round + 1) * firstDays / (2*rounds + 1)
	switch kind {
	case "added":
		return f.addDays(ctx, 1)
	case "changed":
		return f.writeDays(ctx, day, 1)
	}
	return os.Remove(filepath.Join(f.path, f.file(day+firstDays/(2*rounds+1))))
}

// afterChange holds the median costs of both engines after one kind of change.
type afterChange struct{ reprise, duckdb engine.Cost }

// timeChanges runs each folder's workflow once, and then after each of fileChanges in turn. It gives the costs by folder and change.
func (b bench) timeChanges(ctx context.Context, z dailySize, folders ...*salesFolder) ([][]afterChange, error) {
	time.Sleep(z.settle)
	rounds := min(b.runs, longRuns)
	var trials []trial
	for _, f := range folders {
		if _, _, err := f.run(ctx); err != nil {
			return nil, err
		}
		firstDays := f.days
		for _, kind := range fileChanges {
			round := 0
			trials = append(trials, f.changeTrials(ctx, func() error {
				round++
				return f.change(ctx, kind, firstDays, round-1, rounds)
			})...)
		}
	}
	costs, err := inWarmTurns(rounds, trials...)
	var all []afterChange
	for pair := range slices.Chunk(costs, 2) {
		all = append(all, afterChange{pair[0], pair[1]})
	}
	return slices.Collect(slices.Chunk(all, len(fileChanges))), err
}

// changeTrials returns two trials: Reprise after a change, and then DuckDB on the same files.
func (f *salesFolder) changeTrials(ctx context.Context, change func() error) []trial {
	var duckdb engine.Cost
	return []trial{
		func() (reprise engine.Cost, err error) {
			if err = change(); err == nil {
				reprise, duckdb, err = f.run(ctx)
			}
			return reprise, err
		},
		func() (engine.Cost, error) { return duckdb, nil },
	}
}

// inEachFormat gathers the figures of a measure for CSV and for Parquet.
func inEachFormat(take func(engine.Format) ([]figure, error)) (figures []figure, err error) {
	for _, format := range dailyFormats {
		more, err := take(format)
		if err != nil {
			return nil, fmt.Errorf("daily files of %s: %w", format, err)
		}
		figures = append(figures, more...)
	}
	return figures, nil
}

// measureDaily times a run after one file of a year's is added, changed or removed, against DuckDB starting over.
func (b bench) measureDaily(ctx context.Context, z dailySize) ([]figure, error) {
	return inEachFormat(func(format engine.Format) (figures []figure, err error) {
		f, err := b.newSalesFolder(ctx, format, z.days, z.rows)
		if err != nil {
			return nil, err
		}
		defer f.remove()
		costs, err := b.timeChanges(ctx, z, f)
		if err != nil {
			return nil, err
		}
		for i, c := range costs[0] {
			name := fmt.Sprintf("One of %d %s files %s", z.days, format, fileChanges[i])
			figures = append(figures, speedup(name, c.reprise, c.duckdb).atLeast(dailySpeedups[format]))
		}
		return figures, nil
	})
}

// measureDailyGrowth times the same changes among ten times as many small files.
func (b bench) measureDailyGrowth(ctx context.Context, z dailySize) ([]figure, error) {
	return inEachFormat(func(format engine.Format) (figures []figure, err error) {
		var folders []*salesFolder
		for _, days := range []int{10 * z.days, z.days} {
			f, err := b.newSalesFolder(ctx, format, days, z.rows/10)
			if err != nil {
				return nil, err
			}
			defer f.remove()
			folders = append(folders, f)
		}
		costs, err := b.timeChanges(ctx, z, folders...)
		if err != nil {
			return nil, err
		}
		for i, kind := range fileChanges {
			name := fmt.Sprintf("One of %d small %s files %s (against one of %d)", 10*z.days, format, kind, z.days)
			figures = append(figures, compare(name, costs[0][i].reprise, costs[1][i].reprise).atMost(tenfoldFilesFactor, "a tenth of the files"))
		}
		return figures, nil
	})
}

// measureAppended times a run after a long CSV file has grown by a hundredth, against DuckDB starting over.
func (b bench) measureAppended(ctx context.Context, z dailySize) ([]figure, error) {
	f, err := b.newSalesFolder(ctx, engine.CSV, 1, z.longRows)
	if err != nil {
		return nil, err
	}
	defer f.remove()
	name := fmt.Sprintf("1%% appended to %d MB of CSV", folderSize(filepath.Join(f.path, "sales"))/megabyte)
	time.Sleep(z.settle)
	if _, _, err := f.run(ctx); err != nil {
		return nil, err
	}
	grow := func() error { return f.grow(ctx, z.longRows/100) }
	costs, err := inWarmTurns(min(b.runs, longRuns), f.changeTrials(ctx, grow)...)
	if err != nil {
		return nil, err
	}
	// An engine that took the old part on trust would give a wrong answer now.
	if err := errors.Join(f.voidASale(), grow()); err != nil {
		return nil, err
	}
	if _, _, err := f.run(ctx); err != nil {
		return nil, fmt.Errorf("after an edit in the old part of a file that has grown: %w", err)
	}
	return []figure{speedup(name, costs[0], costs[1]).atLeast(appendedSpeedup)}, nil
}

// measureDailyFirstRuns times first runs against those of the program that -baseline names.
func (b bench) measureDailyFirstRuns(ctx context.Context, z dailySize) ([]figure, error) {
	if b.baseline == "" {
		log.Print("skipping daily-first, which needs -baseline")
		return nil, nil
	}
	figures, err := inEachFormat(func(format engine.Format) ([]figure, error) {
		return b.timeAgainstBaseline(ctx, fmt.Sprintf("First run on %d %s files", z.days, format), format, z)
	})
	if err != nil {
		return nil, err
	}
	long, err := b.timeAgainstBaseline(ctx, "First run on one long csv file", engine.CSV, dailySize{days: 1, rows: z.longRows, settle: z.settle})
	return append(figures, long...), err
}

func (b bench) timeAgainstBaseline(ctx context.Context, name string, format engine.Format, z dailySize) ([]figure, error) {
	f, err := b.newSalesFolder(ctx, format, z.days, z.rows)
	if err != nil {
		return nil, err
	}
	defer f.remove()
	time.Sleep(z.settle)
	want, _, err := f.answer(ctx)
	if err != nil {
		return nil, err
	}
	baseline := f.bench
	baseline.Engines = f.WithReprise(b.baseline)
	costs, err := inTurns(b.runs, f.firstRun(ctx, f.workflowPath(), &want), baseline.firstRun(ctx, f.workflowPath(), &want))
	if err != nil {
		return nil, err
	}
	return []figure{compare(name, costs[0], costs[1]).atMost(baselineFactor, "the baseline")}, nil
}

// measureDailyWarehouse compares the warehouse that many daily runs leave, once trimmed, with that of one run on the same files.
func (b bench) measureDailyWarehouse(ctx context.Context, z dailySize) ([]figure, error) {
	f, err := b.newSalesFolder(ctx, engine.Parquet, z.days-z.history, z.rows)
	if err != nil {
		return nil, err
	}
	defer f.remove()
	for range z.history {
		if err := f.addDays(ctx, 1); err != nil {
			return nil, err
		}
		if _, err := f.workflow().RunUnchecked(ctx); err != nil {
			return nil, err
		}
	}
	untrimmed := folderSize(f.warehousePath())
	if err := f.workflow().Trim(ctx); err != nil {
		return nil, err
	}
	trimmed := folderSize(f.warehousePath())
	if _, _, err := f.run(ctx); err != nil {
		return nil, err
	}
	time.Sleep(z.settle)
	_, fresh, err := f.runOnce(ctx, f.workflowPath(), "--set", "data="+f.path)
	if err != nil {
		return nil, err
	}
	sized := func(state string, bytes int64) figure {
		name := fmt.Sprintf("Warehouse after %d daily runs, %s", z.history, state)
		return figure{name: name, reprise: held(bytes), against: held(fresh), ratio: float64(bytes) / float64(fresh)}
	}
	return []figure{sized("untrimmed", untrimmed), sized("trimmed", trimmed).atMost(warehouseFactor, "a fresh one")}, nil
}
