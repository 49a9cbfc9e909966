package main

import (
	"os"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

func TestTheLatencyMeasureDelaysRequests(t *testing.T) {
	if os.Getenv(s3Variable) == "" && os.Getenv("CI") == "" {
		t.Skip("needs an S3 server named by " + s3Variable)
	}
	b := bench{Engines: enginesOn(t, smallData(t)), options: options{runs: 1}, queries: []query{"q06"}, scratch: t.TempDir()}
	figures, err := b.measureLatency(t.Context())
	if err != nil || len(figures) != 8 {
		t.Fatalf("got %d figures and %v", len(figures), err)
	}
	for _, f := range figures { // Each run reads the warehouse's marker, and after that a manifest.
		if f.reprise.Seconds < 2*addedLatency.Seconds() {
			t.Errorf("%s took %v", f.name, f.reprise)
		}
	}
}

func TestTheTightestFigureIsTheOneFurthestAboveItsTarget(t *testing.T) {
	ms := func(n time.Duration) engine.Cost { return engine.Cost{Wall: n * time.Millisecond} }
	figures := withTightest([]figure{latencyFigure("short", ms(500), ms(10)), latencyFigure("long", ms(2600), ms(1000))})
	if last := figures[2]; !figures[0].met || last.met || last.detail || last.name != "long, the tightest" {
		t.Errorf("got %+v", figures)
	}
}
