//go:build unix

package clustertest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestKilledControllerLeavesFinishedPortsToReuse(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, b, _ := c.startThree()
	s := startShuffle(a)
	relayed := b.command("wait", s.run)
	a.kill()
	s.client.wantExit(1)
	s.client.wantComplaint("node", "lost")
	relayed.wantExit(1)
	if _, err := os.Stat(s.output()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the unfinished output file is there: %v", err)
	}

	s.controller = c.start("a", "--listen", a.address)
	s.controller.awaitMembers("a", "b", "c")
	b.awaitMembers("a", "b", "c")
	wantFailed(b, s.run, "node a")
	s.wantBuildReused(b.run(s.file), "a", "b", "c")
}

// wantFailed waits until a run is on record as failed, with an error that holds some words.
func wantFailed(n *node, run, words string) {
	n.t.Helper()
	eventually(n.t, func() error {
		status := n.command("status", run, "--json")
		r := decode[report](status, status.exit())
		if r.State != "failed" || !strings.Contains(r.Error.Message, words) {
			return fmt.Errorf("the lost run is %q, with the error %q", r.State, r.Error.Message)
		}
		return nil
	})
}

// wantBuildReused checks the report of a run that has gone on after the first region, and its rows.
func (s *shuffle) wantBuildReused(r report, nodes ...string) {
	t := s.controller.t
	t.Helper()
	for id, want := range map[string]string{"digits": "skipped", "squares": "skipped", "joined/build": "skipped", "paced": "retained"} {
		if got := r.step(t, id).Status; got != want {
			t.Errorf("%s is %s, want %s", id, got, want)
		}
	}
	r.wantNodes(t, "grouped/final", nodes...)
	s.wantBuildKept()
	s.wantRows()
}

// A worker that writes a result holds a file of the warehouse open until it stops.
func TestWorkersStopWithoutTheirController(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		testkit.Lacks(t, "Linux's /proc")
	}
	c := newCluster(t)
	a := c.start("a")
	b := c.start("b", "--join", a.address)
	awaitWriting := func(want bool) {
		t.Helper()
		eventually(t, func() error {
			open := b.openFiles()
			if slices.ContainsFunc(open, func(file string) bool { return strings.Contains(file, "/warehouse/") }) != want {
				return fmt.Errorf("node b holds %v; want it writing: %v", open, want)
			}
			return nil
		})
	}
	run := a.detach(c.file("endless.yaml", endlessWorkflow))
	awaitWriting(true)
	// A frozen controller breaks no connection. When it resumes, it finds its workers gone and starts them again.
	a.signal(syscall.SIGSTOP)
	awaitWriting(false)
	a.signal(syscall.SIGCONT)
	a.awaitRows(run, "result", 1)
	a.command("cancel", run).wantExit(0)

	wantSums(a, "a", "b")
	a.detach("endless.yaml")
	awaitWriting(true)
	a.kill()
	awaitWriting(false)
}
