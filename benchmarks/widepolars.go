package main

import (
	"cmp"
	"context"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// timeInPolars runs a job in a Python that has started and has run it once. The cost is zero if Polars lacks a feature:
// if the job's file is not plain Parquet or CSV, if Polars refuses the query, or if it gives other rows than the file want has.
func (b bench) timeInPolars(ctx context.Context, j job, want string, runs int) engine.Cost {
	if j.Copy != "" || !slices.Contains([]string{".parquet", ".csv"}, filepath.Ext(j.Params.Out)) {
		return engine.Cost{}
	}
	got := j.output(filepath.Dir(want), "polars")
	times, err := b.PeerJob(ctx, b.peerPython, filepath.Join("peers", "polars_job.py"), cmp.Or(j.Polars, j.sqlOn(b.Data())), got, 1+runs)
	if err == nil {
		err = b.SameRows(ctx, want, got, j.Ordered)
	}
	if err != nil {
		log.Printf("skipping %s in Polars: %.200s", j.name, err.Error()[strings.LastIndex(err.Error(), "\n")+1:])
		return engine.Cost{}
	}
	return engine.Cost{Wall: median(times[1:])}
}
