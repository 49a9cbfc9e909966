package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// programs is the folder in which both engines are built. It is kept, which spares linking them again.
const programs = "bin"

type options struct {
	threads, runs, scale    int
	queryGlob, measureGlobs string
	jobGlobs, size          string
	folder                  string
	patience                time.Duration
	spillRows               int64
	peerPython, baseline    string
	verbose                 bool
	jsonPath, chartPath     string
}

// bench is what every measure needs.
type bench struct {
	*engine.Engines
	options
	// queries and measures are those that the options pick.
	queries  []query
	measures []string
	// scratch is a folder that is removed at the end.
	scratch string
}

func main() {
	var o options
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads of each engine")
	flag.IntVar(&o.runs, "runs", 9, "timed runs, and at most 3 of long measures; the median counts")
	flag.IntVar(&o.scale, "scale", 1, "TPC-H scale factor, a whole number")
	flag.StringVar(&o.queryGlob, "queries", "*", "glob of the queries to run, such as q0[16]")
	flag.StringVar(&o.folder, "folder", "", "a folder of NAME.sql and TABLE.parquet for the measure sql-folder, which is then the default")
	flag.DurationVar(&o.patience, "patience", time.Minute, "how long all runs of one query or job from SQL may take before it counts as failed")
	flag.StringVar(&o.measureGlobs, "measures", "", "globs of the measures to take, such as queries,editing, in place of all; a wrong one lists them")
	flag.StringVar(&o.jobGlobs, "jobs", "*", "globs of the wide benchmark's jobs to run, such as join_*,top_rows")
	flag.StringVar(&o.size, "size", "", "the one size of the wide benchmark to run: small or large")
	flag.Int64Var(&o.spillRows, "spill-rows", 20_000_000, "rows of 100 bytes that each spilling workflow holds")
	flag.StringVar(&o.peerPython, "peers", engine.Interpreter(), "the Python in which to look for Polars, Spark and Dask")
	flag.StringVar(&o.baseline, "baseline", "", "another build of reprise, with whose first runs daily-first compares")
	flag.BoolVar(&o.verbose, "v", false, "print each job, query and edit too")
	flag.StringVar(&o.jsonPath, "json", "results.json", "file for all figures, or empty for none")
	flag.StringVar(&o.chartPath, "chart", "results.svg", "file for the chart of the wide benchmark, TPC-H and editing, or empty for none")
	flag.Parse()
	log.SetFlags(0)
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) (err error) {
	if min(o.threads, o.runs, o.scale) < 1 || flag.NArg() > 0 {
		return errors.New("there are no arguments, and -threads, -runs and -scale must be at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := bench{options: o}
	usual := "*"
	if o.folder != "" {
		usual = "sql-folder"
	}
	if b.measures, err = pickMeasures(cmp.Or(o.measureGlobs, usual)); err != nil {
		return err
	}
	// With a folder, the glob may be meant for its queries alone.
	if b.queries, err = findQueries(o.queryGlob); err != nil && !slices.Equal(b.measures, []string{"sql-folder"}) {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "reprise-benchmarks-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)

	log.Print("building Reprise and DuckDB")
	if b.Engines, err = engine.Build(ctx, programs, tablesAt(o.scale), o.threads); err != nil {
		return err
	}
	figures, err := b.measureAll(ctx)
	if figures == nil {
		return errors.Join(err, errors.New("nothing was measured"))
	}
	fmt.Printf("%d threads, %s/%s, TPC-H at scale %d. Whole processes, median of %d runs, or %d of long measures. The timed answers are right.\n\n",
		o.threads, runtime.GOOS, runtime.GOARCH, o.scale, o.runs, min(o.runs, longRuns))
	return errors.Join(err, report(os.Stdout, figures, o.verbose), writeJSON(o, figures), writeChart(o, figures))
}

// warehouse returns a new, empty folder.
func (b bench) warehouse() (string, error) { return os.MkdirTemp(b.scratch, "warehouse-") }
