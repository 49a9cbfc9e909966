package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// settleTime is how old a file must be before Reprise remembers its hash.
const settleTime = 3 * time.Second

type options struct {
	threads, runs, scale int
	queries, measures    string
	spillRows            int64
	verbose              bool
}

// bench is what every measure needs.
type bench struct {
	*engine.Engines
	options
	// scratch is a folder that is removed at the end.
	scratch string
}

func main() {
	var o options
	flag.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads of each engine")
	flag.IntVar(&o.runs, "runs", 7, "timed runs of each query; the median counts")
	flag.IntVar(&o.scale, "scale", 1, "TPC-H scale factor, a whole number")
	flag.StringVar(&o.queries, "queries", "q*", "glob of the queries to run, such as q0[16]")
	flag.StringVar(&o.measures, "measures", "*", "comma-separated globs of the measures to take")
	flag.BoolVar(&o.verbose, "v", false, "print the details too, such as the time of each edit")
	flag.Int64Var(&o.spillRows, "spill-rows", 20_000_000, "rows of 100 bytes that each spilling workflow holds")
	flag.Parse()
	log.SetFlags(0)
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	if min(o.threads, o.runs, o.scale) < 1 || flag.NArg() > 0 {
		return errors.New("there are no arguments, and -threads, -runs and -scale must be at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	queries, err := findQueries(o.queries)
	if err != nil {
		return err
	}
	b := bench{options: o}
	if b.scratch, err = os.MkdirTemp("", "reprise-benchmarks-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)

	log.Print("building Reprise and DuckDB")
	data := filepath.Join("data", fmt.Sprint("tpch-sf", o.scale))
	if b.Engines, err = engine.Build(ctx, b.scratch, data, o.threads); err != nil {
		return err
	}
	if _, err := os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		log.Print("generating ", data)
		if err := engine.Generate(ctx, b.scratch, data, o.scale); err != nil {
			return err
		}
		time.Sleep(settleTime)
	}

	var figures []figure
	for _, m := range []struct {
		name    string
		measure func(context.Context) ([]figure, error)
	}{
		{"queries", func(ctx context.Context) ([]figure, error) { return b.measureQueries(ctx, queries) }},
		{"editing-report", b.editing(0)}, {"editing-join", b.editing(1)}, {"editing-branches", b.editing(2)}, {"editing-python", b.editing(3)},
		{"cluster", b.measureCluster}, {"streaming", b.measureMemory}, {"spilling", b.measureSpilling},
		{"python", b.measurePython}, {"catalog", b.measureCatalog}, {"steering", b.measureSteering}, {"loops", b.measureLoops},
	} {
		if slices.ContainsFunc(strings.Split(o.measures, ","), func(glob string) bool {
			wanted, _ := filepath.Match(glob, m.name)
			return wanted
		}) {
			more, err := m.measure(ctx)
			if figures = append(figures, more...); err != nil {
				return err
			}
		}
	}
	if figures == nil {
		return fmt.Errorf("no measure matches %s", o.measures)
	}
	fmt.Printf("TPC-H at scale %d, %d threads, %s/%s. Whole processes, median of %d runs. Every answer is right.\n\n",
		o.scale, o.threads, runtime.GOOS, runtime.GOARCH, o.runs)
	if !o.verbose {
		figures = slices.DeleteFunc(figures, func(f figure) bool { return f.detail })
	}
	return report(os.Stdout, figures)
}

// warehouse returns a new, empty folder.
func (b bench) warehouse() (string, error) { return os.MkdirTemp(b.scratch, "warehouse-") }
