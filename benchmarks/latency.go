package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/bucket"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	// s3Variable holds an S3 server as http://KEY:SECRET@HOST:PORT/BUCKET. .ci/servers.sh sets it.
	s3Variable = "REPRISE_TEST_S3"
	// addedLatency is added to each request. A run may then take latencyFactor times as long, plus latencyGrace.
	addedLatency  = 20 * time.Millisecond
	latencyFactor = 2
	latencyGrace  = 500 * time.Millisecond
)

// measureLatency times first and unchanged runs of each query with its warehouse on S3, through a proxy that delays each
// request and through one that does not. It does so with the tables on the local disk, and with them on S3 too.
func (b bench) measureLatency(ctx context.Context) (figures []figure, err error) {
	if os.Getenv(s3Variable) == "" {
		log.Printf("leaving out S3: %s is not set", s3Variable)
		return nil, nil
	}
	server, err := bucket.Open(os.Getenv(s3Variable))
	if err != nil {
		return nil, err
	}
	defer server.Close(context.WithoutCancel(ctx))
	uploaded, err := b.uploadTables(ctx, server)
	if err != nil {
		return nil, err
	}
	far, near := server.Proxy(addedLatency), server.Proxy(0)
	for _, source := range []struct{ name, folder string }{{"local tables", b.Data()}, {"tables on S3", uploaded}} {
		var firsts, unchanged []figure
		for _, q := range b.queries {
			log.Printf("running %s on S3, with %s", q, source.name)
			want, _, err := b.DuckDB(ctx, q.sql())
			if err != nil {
				return nil, err
			}
			trials := latencyTrials{bench: b, server: server, query: q, tables: source.folder, want: want}
			costs, err := inTurns(min(b.runs, longRuns), append(trials.through(ctx, far), trials.through(ctx, near)...)...)
			if err != nil {
				return nil, err
			}
			firsts = append(firsts, latencyFigure(fmt.Sprintf("%s first run, %s", q, source.name), costs[0], costs[2]))
			unchanged = append(unchanged, latencyFigure(fmt.Sprintf("%s unchanged, %s", q, source.name), costs[1], costs[3]))
		}
		figures = append(figures, withTightest(firsts)...)
		figures = append(figures, withTightest(unchanged)...)
	}
	return figures, nil
}

func (b bench) uploadTables(ctx context.Context, server *bucket.Server) (folder string, err error) {
	names, err := tables(b.Data())
	folder = server.NewFolder()
	for i := 0; i < len(names) && err == nil; i++ {
		err = server.Upload(ctx, folder, filepath.Join(b.Data(), names[i]+".parquet"))
	}
	return folder, err
}

// latencyTrials makes the trials of one query on one folder of tables.
type latencyTrials struct {
	bench
	server *bucket.Server
	query  query
	tables string
	want   answer.Table
}

// through returns a first run on a new warehouse and catalog, and then an unchanged run on those. The variables name a proxy.
func (l latencyTrials) through(ctx context.Context, variables []string) []trial {
	var w engine.Workflow
	first := func() (engine.Cost, error) {
		local, err := l.warehouse()
		if err != nil {
			return engine.Cost{}, err
		}
		w = l.Workflow(l.query.workflow(), l.server.NewFolder()).Set("data", l.tables).With("REPRISE_CATALOG=" + filepath.Join(local, "catalog.db"))
		for _, variable := range variables {
			w = w.With(variable)
		}
		return w.Run(ctx, l.want)
	}
	return []trial{first, func() (engine.Cost, error) { return w.Rerun(ctx, l.want) }}
}

func latencyFigure(name string, delayed, direct engine.Cost) figure {
	f := compare(name, delayed, direct).asDetail()
	f.target = fmt.Sprintf("≤ %d× without %v, + %v", latencyFactor, addedLatency, latencyGrace)
	f.met = slack(f) >= 0
	return f
}

// slack returns the seconds by which a latencyFigure is below its target.
func slack(f figure) float64 {
	return latencyFactor*f.against.Seconds + latencyGrace.Seconds() - f.reprise.Seconds
}

// withTightest adds to some latencyFigures the one with the least slack, as no detail.
func withTightest(each []figure) []figure {
	tightest := each[0]
	for _, f := range each {
		if slack(f) < slack(tightest) {
			tightest = f
		}
	}
	tightest.name += ", the tightest"
	tightest.detail = false
	return append(each, tightest)
}
