//go:build unix

package clustertest

import (
	"slices"
	"strings"
	"testing"
)

// report is the JSON report, spelled out here so that a renamed field is noticed.
type report struct {
	Workflow, Run, State string
	WorkersStarted       int `json:"workers_started"`
	Restarts, Takeovers  int
	Queued               bool
	Steps                []step
	Levels               [][]struct {
		ID    int
		Steps []string
	}
	Error struct{ Message string }
}

type step struct {
	ID, Status, State, Reason string
	Shuffled                  bool
	Workers                   int
	Nodes                     []string
	Spilled                   int64 `json:"spilled_bytes"`
}

// savedResult is an item of cache ls.
type savedResult struct{ Port string }

// completed waits for a command that prints the report of a run that has completed.
func completed(p *process) report {
	p.t.Helper()
	r := decode[report](p, 0)
	if r.State != "completed" {
		p.t.Fatalf("%s: the run is %s", p, r.State)
	}
	return r
}

func (r report) step(t *testing.T, id string) step {
	t.Helper()
	i := slices.IndexFunc(r.Steps, func(s step) bool { return s.ID == id })
	if i < 0 {
		t.Fatalf("no step %s in %+v", id, r.Steps)
	}
	return r.Steps[i]
}

func (r report) regionOf(t *testing.T, id string) int {
	t.Helper()
	for _, region := range slices.Concat(r.Levels...) {
		if slices.Contains(region.Steps, id) {
			return region.ID
		}
	}
	t.Fatalf("no region has the step %s in %+v", id, r.Levels)
	return 0
}

// nodes returns the names of the nodes that had workers, in order.
func (r report) nodes() (names []string) {
	for _, s := range r.Steps {
		names = append(names, s.Nodes...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r report) wantNodes(t *testing.T, id string, want ...string) {
	t.Helper()
	if got := slices.Sorted(slices.Values(r.step(t, id).Nodes)); !slices.Equal(got, want) {
		t.Errorf("%s ran on %v, want %v", id, got, want)
	}
}

func (r report) wantAllReused(t *testing.T) {
	t.Helper()
	if r.WorkersStarted != 0 || len(r.nodes()) != 0 {
		t.Errorf("%d workers started on %v, though all was saved", r.WorkersStarted, r.nodes())
	}
}

// wantText names the first line that differs.
func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	i := 0
	for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
		i++
	}
	t.Errorf("%s has %d lines, want %d; line %d is %q, want %q", what, len(gotLines)-1, len(wantLines)-1, i+1, gotLines[i], wantLines[i])
}
