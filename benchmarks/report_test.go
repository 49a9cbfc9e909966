package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

func took(seconds float64) engine.Cost {
	return engine.Cost{Wall: time.Duration(seconds * float64(time.Second))}
}

// tabulate gives the table without details, and the complaint about it.
func tabulate(figures []figure) (table, missed string) {
	var out strings.Builder
	if err := report(&out, figures, false); err != nil {
		missed = strings.TrimPrefix(err.Error(), "missed targets: ")
	}
	return out.String(), missed
}

func TestTrialsTakeTurnsAndTheFirstRoundIsNotCounted(t *testing.T) {
	times := []float64{99, 99, 1, 30, 3, 10, 2, 20}
	next := func() (engine.Cost, error) {
		cost := took(times[0])
		cost.PeakBytes, times = int64(times[0]), times[1:]
		return cost, nil
	}
	got, err := inTurns(3, next, next)
	if want := []engine.Cost{{Wall: 2 * time.Second, PeakBytes: 3}, {Wall: 20 * time.Second, PeakBytes: 30}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestFirstRunsAreHeldToTheirMeanAndWorst(t *testing.T) {
	for _, c := range []struct {
		first, second float64
		mean, missed  string
	}{
		{30, 2.5, "0.87×", ""},
		{31, 2, "0.79×", "q01 first run, the worst"},
		{10, 9, "0.95×", "first run, geometric mean of 2"},
	} {
		table, missed := tabulate(firstRunFigures([]firstRuns{
			{query: "q01", duckdb: took(10), reprise: took(c.first)}, {query: "q02", duckdb: took(10), reprise: took(c.second)},
		}))
		if missed != c.missed || !strings.Contains(table, c.mean) || strings.Contains(table, "MISSED") != (missed != "") || strings.Count(table, "\n") != 3 {
			t.Errorf("got %q, want %q, after\n%s", missed, c.missed, table)
		}
	}
}

func TestSavingIsHeldToNoCache(t *testing.T) {
	table, missed := tabulate(savingFigures([]firstRuns{
		{query: "q01", reprise: took(10), uncached: took(10)}, {query: "q02", reprise: took(12), uncached: took(10)},
	}))
	if missed != "q02 saving, the worst" {
		t.Errorf("got %q after\n%s", missed, table)
	}
}

func TestTwoNodesAreHeldToOne(t *testing.T) {
	for seconds, misses := range map[float64]bool{2: false, 2.001: true} {
		if table, missed := tabulate(clusterFigures(took(1), took(seconds))); (missed != "") != misses || !strings.Contains(table, "2.00×") {
			t.Errorf("%v gives %q after\n%s", seconds, missed, table)
		}
	}
}

// someFigures has a query, and a sequence whose first run makes it lose.
func someFigures() []figure {
	over, loaded := sequenceFigures(sequence{name: "join", title: "Joins & more"}, []sitting{
		{reprise: []engine.Cost{took(7), took(1)}, duckdb: []engine.Cost{took(2), took(2)}, loaded: took(3.5)},
	})
	return append(firstRunFigures([]firstRuns{{query: "q10", duckdb: took(0.2), reprise: took(0.25)}}), over, loaded)
}

func TestASequenceCountsItsFirstRun(t *testing.T) {
	if table, missed := tabulate(someFigures()); missed != "first run, geometric mean of 1; editing join" || !strings.Contains(table, "2.00× slower") {
		t.Errorf("got %q after\n%s", missed, table)
	}
}

func TestJSONHasEveryFigureAsNumbers(t *testing.T) {
	o := options{scale: 1, threads: 2, jsonPath: filepath.Join(t.TempDir(), "results.json")}
	must(t, writeJSON(o, someFigures()))
	text, err := os.ReadFile(o.jsonPath)
	must(t, err)
	var got results
	must(t, json.Unmarshal(text, &got))
	detail := result{Name: "q10 first run", Reprise: quantity{Seconds: 0.25}, Against: quantity{Seconds: 0.2}, Ratio: 1.25}
	lost := result{Name: "editing join", Reprise: quantity{Seconds: 8}, Against: quantity{Seconds: 4}, Speedup: 0.5, Target: "≥ 3× quicker", Verdict: "missed"}
	if got.Threads != 2 || len(got.Figures) != 5 || got.Figures[0] != detail || got.Figures[3] != lost {
		t.Errorf("got %s", text)
	}
}

type drawing struct {
	Texts []string `xml:"text"`
	Boxes []struct {
		Width  float64 `xml:"width,attr"`
		Height float64 `xml:"height,attr"`
	} `xml:"rect"`
}

func readChart(t *testing.T, path string) (svg drawing) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, xml.Unmarshal(text, &svg))
	return svg
}

func TestChartShowsQueriesAndSequences(t *testing.T) {
	o := options{chartPath: filepath.Join(t.TempDir(), "chart.svg")}
	must(t, writeChart(o, clusterFigures(took(1), took(1))))
	if _, err := os.Stat(o.chartPath); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a chart of nothing was written: %v", err)
	}
	must(t, writeChart(o, someFigures()))
	svg := readChart(t, o.chartPath)
	for _, want := range []string{"10", "0.25", "Joins & more", "8.0", "4.0", "3.5"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("no %q among %q", want, svg.Texts)
		}
	}
	if bars := svg.Boxes[len(svg.Boxes)-5:]; bars[0].Height != 1.25*bars[1].Height || bars[2].Width != 2*bars[3].Width {
		t.Errorf("the bars %v are out of proportion", bars)
	}
}

func TestChartShowsJobsAgainstDuckDBsTime(t *testing.T) {
	o := options{chartPath: filepath.Join(t.TempDir(), "chart.svg")}
	ran := func(seconds float64) jobRuns {
		return jobRuns{suite: tuningSuite, size: sizes[1], duckdb: took(1), reprise: took(seconds)}
	}
	must(t, writeChart(o, wideFigures([]jobRuns{ran(2), ran(0.25)})))
	svg := readChart(t, o.chartPath)
	if !slices.Contains(svg.Texts, "2 ordinary jobs on 5 million rows: time against DuckDB's") || !slices.Contains(svg.Texts, "0.25×") {
		t.Errorf("got the texts %q", svg.Texts)
	}
	if bars := svg.Boxes[len(svg.Boxes)-3:]; math.Abs(bars[0].Height-2*bars[1].Height) > 0.2 {
		t.Errorf("the bars %v are out of proportion", bars)
	}
}

func TestMeasuresArePickedByAListOfGlobs(t *testing.T) {
	got, err := pickMeasures("csv, editing-[jr]*")
	if want := []string{"csv", "editing-join", "editing-report"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if _, err := pickMeasures("csv,nonsense"); err == nil || !strings.Contains(err.Error(), "planning") {
		t.Errorf("got %v, want the list of measures", err)
	}
}
