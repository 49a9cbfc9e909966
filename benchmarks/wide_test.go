package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const tinyRows = 30_000

// jobsFromSQL are also tested from their SQL. They have the kinds of files and syntax that the other tests of SQL lack.
var jobsFromSQL = strings.Fields(`csv_to_parquet join_cross jsonl_summary loop many_files range sample word_counts write_csv_gzip
	write_json_zstd write_zstd`)

// tinyWide returns a bench on a suite's tables at a size that only serves to check answers.
func tinyWide(t *testing.T, s suite) bench {
	t.Helper()
	data := filepath.Join(t.TempDir(), "tables")
	b := bench{Engines: enginesOn(t, data), options: options{threads: 2, runs: 1}, scratch: t.TempDir()}
	must(t, b.generateWide(t.Context(), data, s.seed, tinyRows))
	return b
}

func TestJobsGiveTheirAnswers(t *testing.T) {
	for _, s := range []suite{tuningSuite, heldOutSuite} {
		t.Run(s.measure, func(t *testing.T) {
			t.Parallel()
			b := tinyWide(t, s)
			jobs, err := s.jobs("*")
			must(t, err)
			for _, j := range jobs {
				t.Run(j.name, func(t *testing.T) {
					_, err := b.timeJob(t.Context(), j, 1)
					must(t, err)
				})
				if slices.Contains(jobsFromSQL, j.name) {
					t.Run(j.name+" from SQL", func(t *testing.T) {
						j.fromSQL = true
						_, err := b.timeJob(t.Context(), j, 1)
						must(t, err)
					})
				}
			}
		})
	}
}

func TestAThirdOfTheJobsAreHeldOut(t *testing.T) {
	tuning, err := tuningSuite.jobs("*")
	must(t, err)
	heldOut, err := heldOutSuite.jobs("*")
	must(t, err)
	if want := (len(tuning) + len(heldOut)) / 3; len(heldOut) != want || want == 0 {
		t.Errorf("%d jobs are held out, want %d", len(heldOut), want)
	}
}

func TestFilesAreComparedByTheirRows(t *testing.T) {
	folder := t.TempDir()
	engines := enginesOn(t, folder)
	const right = "from (values (1, 'a', 0.5e0), (2, null, null), (2, '', 7e0)) t(id, name, x)"
	for i, c := range []struct {
		old, new string
		ordered  bool
		cause    string
	}{
		{"0.5e0", "0.5000000001e0", true, ""},
		{"t(id, name, x)", "t(id, name, x) order by x desc", false, ""},
		{"t(id, name, x)", "t(id, name, x) order by x desc", true, "differ in 3 places"},
		{"t(id, name, x)", "t(id, name, x) limit 2", false, "got 2 rows, want 3"},
		{"0.5e0", "0.500001e0", false, "differ"},
		{"0.5e0", "null", false, "differ"},
		{"2, null", "2, ''", false, "differ"},
		{"(1,", "(1.2,", true, "differ"},
		{"name", "title", false, "the column"},
	} {
		want, got := filepath.Join(folder, fmt.Sprint(i, "-want.parquet")), filepath.Join(folder, fmt.Sprint(i, "-got.parquet"))
		script := fmt.Sprintf("copy (%s) to '%s';\ncopy (%s) to '%s'", right, want, strings.Replace(right, c.old, c.new, 1), got)
		_, _, err := engines.SQL(t.Context(), folder, script, 0)
		must(t, err)
		if err = engines.SameRows(t.Context(), want, got, c.ordered); (err == nil) != (c.cause == "") || !strings.Contains(fmt.Sprint(err), c.cause) {
			t.Errorf("with %s: got %v, want %q", c.new, err, c.cause)
		}
	}
}

func TestWideFiguresPutTheWorstFirstAndKeepTheHeldOutApart(t *testing.T) {
	ran := func(s suite, j job, seconds float64) jobRuns {
		return jobRuns{job: j, suite: s, size: sizes[1], duckdb: took(1), reprise: took(seconds), uncached: took(seconds / 1.05)}
	}
	table, missed := tabulate(wideFigures([]jobRuns{
		ran(tuningSuite, job{name: "quick"}, 0.25), ran(tuningSuite, job{name: "slow"}, 2), ran(tuningSuite, job{name: "odd", Uncounted: "why"}, 50),
		ran(heldOutSuite, job{name: "unseen"}, 1.2),
	}))
	if missed != "slow, large, the worst; held-out, geometric mean of 1" || strings.Index(table, "slow") > strings.Index(table, "quick") {
		t.Errorf("got %q after\n%s", missed, table)
	}
	for _, mean := range []string{"0.71×", "0.84×", "1.05×"} {
		if !strings.Contains(table, mean) {
			t.Errorf("no %s in\n%s", mean, table)
		}
	}
}

func TestRangeJoinGivesItsAnswer(t *testing.T) {
	b := bench{Engines: enginesOn(t, ""), scratch: t.TempDir()}
	_, err := b.joinRanges(t.Context(), 10_000)()
	must(t, err)
}

func TestGrowingWorkflowsGiveTheirAnswers(t *testing.T) {
	b := bench{Engines: enginesOn(t, ""), scratch: t.TempDir()}
	for _, g := range growingWorkflows {
		_, err := b.runGrown(t.Context(), g, 10)()
		must(t, err)
	}
}

func TestEveryWayOutGivesTheStoredRows(t *testing.T) {
	figures, err := tinyWide(t, tuningSuite).timeWaysOut(t.Context(), t.TempDir(), tinyRows/5)
	if err != nil || len(figures) != 12 {
		t.Errorf("got %v and %v", figures, err)
	}
}
