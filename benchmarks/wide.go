package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// jobRuns is what a job took at one size. Those costs that were not wanted are zero.
type jobRuns struct {
	job                               job
	suite                             suite
	size                              size
	duckdb, reprise, uncached, polars engine.Cost
	// stored is the bytes in the warehouse after a first run.
	stored int64
}

// measureWide takes the measures wide, held-out, wide-saving and wide-polars, which share their runs.
func (b bench) measureWide(ctx context.Context) ([]figure, error) {
	if b.wants("wide-polars") && !b.hasPeer(ctx, polars) {
		b.measures = slices.DeleteFunc(slices.Clone(b.measures), func(name string) bool { return name == "wide-polars" })
	}
	var suites []suite
	if b.wants(tuningSuite.measure) || !b.wants(heldOutSuite.measure) {
		suites = append(suites, tuningSuite)
	}
	if b.wants(heldOutSuite.measure) {
		suites = append(suites, heldOutSuite)
	}
	var all []jobRuns
	for _, s := range suites {
		err := b.eachJob(ctx, s, func(b bench, j job, z size) error {
			log.Printf("running %s, %s", j.name, z.name)
			r, err := b.timeJob(ctx, j, min(b.runs, longRuns))
			r.suite, r.size = s, z
			all = append(all, r)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if all == nil {
		return nil, fmt.Errorf("no job matches -jobs %q and -size %q", b.jobGlobs, b.size)
	}
	return wideFigures(all), nil
}

// eachJob visits the wanted jobs of a suite at each wanted size, with the bench set to that size's tables.
func (b bench) eachJob(ctx context.Context, s suite, visit func(bench, job, size) error) error {
	jobs, err := s.jobs(b.jobGlobs)
	if err != nil || jobs == nil {
		return err
	}
	for _, z := range sizes {
		if b.size != "" && b.size != z.name {
			continue
		}
		if b, err = b.onWideData(ctx, s, z); err != nil {
			return err
		}
		for _, j := range jobs {
			if err := visit(b, j, z); err != nil {
				return fmt.Errorf("%s, %s: %w", j.name, z.name, err)
			}
		}
	}
	return nil
}

// timeJob runs a job in both engines by turns, and then compares the last files that they wrote.
func (b bench) timeJob(ctx context.Context, j job, runs int) (jobRuns, error) {
	r := jobRuns{job: j}
	folder, err := os.MkdirTemp(b.scratch, "job-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(folder)
	want, got := j.output(folder, "duckdb"), j.output(folder, "reprise")
	if isArrow(want) {
		want += ".parquet"
	}
	trials := []trial{b.copyInDuckDB(ctx, "", j, want), b.writeInReprise(ctx, j, got, &r.stored)}
	if b.wants("wide-saving") && !j.fromSQL {
		trials = append(trials, b.writeInReprise(ctx, j, j.output(folder, "uncached"), new(int64), "--no-cache"))
	}
	costs, err := inWarmTurns(runs, trials...)
	if err != nil {
		return r, err
	}
	costs = append(costs, engine.Cost{}) // in case saving is not wanted
	r.duckdb, r.reprise, r.uncached = costs[0], costs[1], costs[2]
	if b.wants("wide-polars") && !j.fromSQL {
		r.polars = b.timeInPolars(ctx, j, want, runs)
	}
	return r, b.sameRows(ctx, want, got, j.Ordered)
}

// sameRows is SameRows that also takes an Arrow file as got.
func (b bench) sameRows(ctx context.Context, want, got string, ordered bool) error {
	if isArrow(got) {
		if _, _, err := b.runOnce(ctx, filepath.Join("wide", "from-arrow.yaml"), "--set", "from="+got, "--set", "out="+got+".parquet"); err != nil {
			return err
		}
		got += ".parquet"
	}
	return b.SameRows(ctx, want, got, ordered)
}

// copyInDuckDB is a trial of a job's SQL, which writes a new file, after some other statements.
func (b bench) copyInDuckDB(ctx context.Context, before string, j job, out string) trial {
	script := before + j.copyTo(b.Data(), out)
	return func() (engine.Cost, error) {
		if err := os.RemoveAll(out); err != nil {
			return engine.Cost{}, err
		}
		_, cost, err := b.SQL(ctx, filepath.Dir(out), script, 0)
		return cost, err
	}
}

// writeInReprise is a trial of a job's workflow or SQL, which writes a new file. It leaves the size of the warehouse in stored.
func (b bench) writeInReprise(ctx context.Context, j job, out string, stored *int64, flags ...string) trial {
	path := j.path
	if j.fromSQL {
		path = filepath.Join(filepath.Dir(out), j.name+".sql")
	} else {
		flags = append([]string{"--set", "data=" + b.Data(), "--set", "out=" + out}, flags...)
	}
	return func() (cost engine.Cost, err error) {
		if err := os.RemoveAll(out); err != nil {
			return cost, err
		}
		if j.fromSQL {
			if err := b.writeScript(path, j.copyTo(b.Data(), out)); err != nil {
				return cost, err
			}
		}
		cost, *stored, err = b.runOnce(ctx, path, flags...)
		return cost, err
	}
}
