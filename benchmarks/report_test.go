package main

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

func TestTargetsAreHeldToMedians(t *testing.T) {
	took := func(seconds time.Duration) engine.Cost { return engine.Cost{Wall: seconds * time.Second} }
	for _, c := range []struct {
		first, unchanged time.Duration
		ratio, missed    string
	}{
		{30, 4, "3.00×", ""},
		{31, 4, "3.10×", "missed targets: q01 first run"},
		{10, 5, "1.00×", "missed targets: q01 unchanged"},
	} {
		m := medians([]round{
			{duckdb: took(10), first: took(99), yardstick: took(1), unchanged: took(c.unchanged)},
			{duckdb: took(99), first: took(1), yardstick: took(5), unchanged: took(99)},
			{duckdb: took(1), first: took(c.first), yardstick: took(99), unchanged: took(1)},
		})
		var out strings.Builder
		missed := ""
		if err := report(&out, []figure{m.firstRun("q01"), m.unchangedRun("q01")}); err != nil {
			missed = err.Error()
		}
		if table := out.String(); missed != c.missed || !strings.Contains(table, c.ratio) || strings.Contains(table, "MISSED") != (missed != "") {
			t.Errorf("got %q, want %q, after\n%s", missed, c.missed, table)
		}
	}
}

func TestOtherQueriesCountOnlyInTheMean(t *testing.T) {
	slow := round{duckdb: engine.Cost{Wall: time.Second}, first: engine.Cost{Wall: 18 * time.Second}}
	fast := round{duckdb: engine.Cost{Wall: 2 * time.Second}, first: engine.Cost{Wall: time.Second}}
	var out strings.Builder
	err := report(&out, []figure{slow.firstRun("q02"), meanRatio([]round{slow, fast})})
	if table := out.String(); err != nil || !strings.Contains(table, "18.00×") || !strings.Contains(table, "3.00×") {
		t.Errorf("got %v after\n%s", err, table)
	}
}

func TestTwoNodesAreHeldToOne(t *testing.T) {
	for took, missed := range map[time.Duration]bool{2000 * time.Millisecond: false, 2001 * time.Millisecond: true} {
		var out strings.Builder
		err := report(&out, clusterFigures(engine.Cost{Wall: time.Second}, engine.Cost{Wall: took}))
		if (err != nil) != missed || !strings.Contains(out.String(), "2.00×") {
			t.Errorf("%v gives %v after\n%s", took, err, &out)
		}
	}
}
