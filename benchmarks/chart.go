package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/chart"
)

// bar is a figure's place in the chart.
type bar struct {
	kind  barKind
	label string
}

type barKind int

const (
	// jobBar has the name of its panel as its label.
	jobBar barKind = iota + 1
	queryBar
	editingBar
	// loadedBar joins the editingBar before it.
	loadedBar
)

// writeChart draws the wide benchmark, the first runs of TPC-H and the editing sequences, if there are any.
func writeChart(o options, figures []figure) error {
	c := chart.Chart{Setting: fmt.Sprintf("TPC-H at scale %d, %d threads", o.scale, o.threads)}
	for _, f := range figures {
		times := chart.Times{Label: f.bar.label, Reprise: f.reprise.Seconds, DuckDB: f.against.Seconds}
		switch f.bar.kind {
		case jobBar:
			c.AddJob(f.bar.label, f.ratio)
		case queryBar:
			times.Label = strings.TrimLeft(times.Label, "q0")
			c.Queries = append(c.Queries, times)
		case editingBar:
			c.Sequences = append(c.Sequences, times)
		case loadedBar:
			c.Sequences[len(c.Sequences)-1].Loaded = f.against.Seconds
		}
	}
	if o.chartPath == "" || len(c.Jobs)+len(c.Queries)+len(c.Sequences) == 0 {
		return nil
	}
	return os.WriteFile(o.chartPath, c.SVG(), 0o644)
}
