package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// peer is an engine that is driven from Python, by peers/run_NAME.py.
type peer struct {
	name, modules string
	// factor is how many times quicker Reprise must be, or 0 for no target.
	factor float64
}

var (
	polars = peer{name: "Polars", modules: "polars"}
	peers  = []peer{
		polars,
		{name: "Spark", modules: "pyspark", factor: 5},
		{name: "Dask", modules: "dask.dataframe, distributed", factor: 3},
	}
	peerQueries = []query{"q01", "q03", "q06"}
)

func (p peer) measure() string { return strings.ToLower(p.name) }

// hasPeer reports whether a peer is installed, and else says that it is skipped.
func (b bench) hasPeer(ctx context.Context, p peer) bool {
	_, _, err := engine.Execute(ctx, "", nil, b.peerPython, "-c", "import "+p.modules)
	if err != nil {
		log.Printf("skipping %s: %s cannot import %s; see -peers", p.name, b.peerPython, p.modules)
	}
	return err == nil
}

// measurePeer compares Reprise's first runs, as whole processes, with a peer that has started and has run the query before.
func (b bench) measurePeer(ctx context.Context, p peer) ([]figure, error) {
	var names []string
	for _, q := range b.among(peerQueries) {
		names = append(names, string(q))
	}
	if names == nil {
		return nil, nil
	}
	if !b.hasPeer(ctx, p) {
		return nil, ctx.Err()
	}
	log.Print("running ", p.name)
	runs := min(b.runs, longRuns)
	report, err := b.Peer(ctx, b.peerPython, filepath.Join("peers", "run_"+p.measure()+".py"), 1+runs, names...)
	if err != nil {
		return nil, err
	}
	figures := []figure{{name: fmt.Sprintf("%s %s starts, not counted", p.name, report.Version), against: lasted(report.StartUp)}}
	for _, name := range names {
		f, err := b.againstPeer(ctx, p, query(name), report.Runs[name])
		if err != nil {
			return nil, err
		}
		figures = append(figures, f)
	}
	return figures, nil
}

func (b bench) againstPeer(ctx context.Context, p peer, q query, runs []engine.PeerRun) (figure, error) {
	want, _, err := b.DuckDB(ctx, q.sql())
	if err != nil {
		return figure{}, err
	}
	var times []time.Duration
	for _, run := range runs {
		if err := want.Roughly().Check(run.CSV); err != nil {
			return figure{}, fmt.Errorf("%s gave a wrong answer to %s: %w", p.name, q, err)
		}
		times = append(times, time.Duration(run.Seconds*float64(time.Second)))
	}
	costs, err := inTurns(len(runs)-1, b.firstRun(ctx, q.workflow(), &want))
	if err != nil {
		return figure{}, err
	}
	f := speedup(fmt.Sprintf("%s against %s", q, p.name), costs[0], engine.Cost{Wall: median(times[1:])}) // the first warms it up
	if p.factor > 0 {
		f = f.atLeast(p.factor)
	}
	return f, nil
}
