package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// measure is a part of the benchmark that -measures can pick, by any of its names.
type measure struct {
	names []string
	take  taker
}

type taker func(bench, context.Context) ([]figure, error)

// onTPCH generates the tables of TPC-H for a measure that reads them.
func onTPCH(take taker) taker {
	return func(b bench, ctx context.Context) ([]figure, error) { //nolint:revive // as a method expression
		if _, err := os.Stat(b.Data()); err != nil {
			if _, err := b.ensureTables(ctx, b.scale); err != nil {
				return nil, err
			}
		}
		return take(b, ctx)
	}
}

// sized gives a measure its suite of jobs, or its size, which tests make smaller.
func sized[S any](size S, take func(bench, context.Context, S) ([]figure, error)) taker {
	return func(b bench, ctx context.Context) ([]figure, error) { return take(b, ctx, size) } //nolint:revive // as a method expression
}

// allMeasures lists the measures in the order of the table.
func allMeasures() []measure {
	editing := []string{"editing"}
	for _, s := range sequences {
		editing = append(editing, s.measure())
	}
	all := []measure{
		{[]string{tuningSuite.measure, heldOutSuite.measure, "wide-saving", "wide-polars"}, bench.measureWide},
		{[]string{"queries", "saving"}, onTPCH(bench.measureFirstRuns)},
		{[]string{"large-queries"}, bench.measureLargeQueries},
		{[]string{"csv"}, onTPCH(bench.measureCSV)},
		{[]string{"excel"}, sized(workbookRows, bench.measureExcel)},
		{[]string{"reading"}, bench.measureReading},
		{[]string{"growth"}, bench.measureGrowth},
		{[]string{"ranges"}, bench.measureRanges},
		{[]string{"unchanged"}, onTPCH(bench.measureUnchanged)},
		{editing, onTPCH(bench.measureEditing)},
		{[]string{"sql-queries", "sql"}, onTPCH(bench.measureSQLQueries)},
		{[]string{"sql-wide", "sql"}, sized(tuningSuite, bench.measureSQLJobs)},
		{[]string{"sql-held-out", "sql"}, sized(heldOutSuite, bench.measureSQLJobs)},
		{[]string{"sql-editing", "sql"}, onTPCH(bench.measureSQLEditing)},
		{[]string{"sql-folder", "sql"}, bench.measureFolder},
		{[]string{"daily", "changing"}, sized(fullDailySize, bench.measureDaily)},
		{[]string{"daily-growth", "changing"}, sized(fullDailySize, bench.measureDailyGrowth)},
		{[]string{"appended", "changing"}, sized(fullDailySize, bench.measureAppended)},
		{[]string{"daily-first", "changing"}, sized(fullDailySize, bench.measureDailyFirstRuns)},
		{[]string{"daily-warehouse", "changing"}, sized(fullDailySize, bench.measureDailyWarehouse)},
	}
	for _, p := range peers {
		take := func(b bench, ctx context.Context) ([]figure, error) { return b.measurePeer(ctx, p) } //nolint:revive // as a method expression
		all = append(all, measure{[]string{p.measure(), "peers"}, onTPCH(take)})
	}
	return append(all, []measure{
		{[]string{"scale"}, onTPCH(bench.measureScale)},
		{[]string{"cores"}, bench.measureCores},
		{[]string{"planning"}, bench.measurePlanning},
		{[]string{"cluster"}, onTPCH(bench.measureCluster)},
		{[]string{"nodes"}, sized(math.MaxInt, bench.measureNodes)},
		{[]string{"fresh-nodes"}, sized(1, bench.measureNodes)},
		{[]string{"heavy-key"}, sized(heavyKeyRows, bench.measureHeavyKey)},
		{[]string{"kills"}, onTPCH(bench.measureKills)},
		{[]string{"s3-latency"}, onTPCH(bench.measureLatency)},
		{[]string{"streaming"}, bench.measureMemory},
		{[]string{"spill-growth"}, bench.measureSpillGrowth},
		{[]string{"spilling"}, bench.measureSpilling},
		{[]string{"python"}, bench.measurePython},
		{[]string{"package"}, sized(packageSizes, bench.measurePackage)},
		{[]string{"observing"}, bench.measureObserving},
		{[]string{"service", "calls"}, sized(fullCallsSize, bench.measureService)},
		{[]string{"remembered", "calls"}, sized(fullCallsSize, bench.measureRemembered)},
		{[]string{"database"}, sized(databaseSizes, bench.measureDatabase)},
		{[]string{"catalog"}, bench.measureCatalog},
		{[]string{"steering"}, bench.measureSteering},
		{[]string{"loops"}, bench.measureLoops},
	}...)
}

// pickMeasures returns the names that match a comma-separated list of globs. Each glob must match one.
func pickMeasures(globs string) ([]string, error) {
	var names, picked []string
	for _, m := range allMeasures() {
		names = append(names, m.names...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for glob := range strings.SplitSeq(globs, ",") {
		before := len(picked)
		for _, name := range names {
			if matches, _ := filepath.Match(strings.TrimSpace(glob), name); matches {
				picked = append(picked, name)
			}
		}
		if len(picked) == before {
			return nil, fmt.Errorf("no measure matches %q; there are %s", glob, strings.Join(names, ", "))
		}
	}
	return picked, nil
}

func (b bench) wants(name string) bool { return slices.Contains(b.measures, name) }

// measureAll takes the wanted measures. After an error it gives the figures so far.
func (b bench) measureAll(ctx context.Context) (figures []figure, err error) {
	for _, m := range allMeasures() {
		if !slices.ContainsFunc(m.names, b.wants) {
			continue
		}
		more, err := m.take(b, ctx)
		if err != nil {
			return figures, err
		}
		figures = append(figures, inMeasure(m.names[0], more)...)
	}
	return figures, nil
}

// inMeasure gives a measure's name to those figures that have none yet.
func inMeasure(name string, figures []figure) []figure {
	for i, f := range figures {
		figures[i].measure = cmp.Or(f.measure, name)
	}
	return figures
}
