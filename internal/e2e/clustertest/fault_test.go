//go:build unix

package clustertest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestKilledWorkerNode(t *testing.T) {
	t.Parallel()
	a, b, _ := newCluster(t).startThree()
	s := startShuffle(a)
	s.suffer(b.kill)
	s.wantRecovered().wantNodes(t, "grouped/final", "a", "c")
	if files, err := os.ReadDir(filepath.Dir(s.output())); err != nil || len(files) != 1 {
		t.Errorf("the first attempt left a draft: %v, %v", files, err)
	}
	a.awaitMembers("a", "c")
}

func TestSecondNodeKilledDuringRecovery(t *testing.T) {
	t.Parallel()
	a, b, c := newCluster(t).startThree()
	s := startShuffle(a)
	s.suffer(b.kill)
	a.awaitRows(s.run, "keyed", 1)
	s.suffer(c.kill)
	s.wantRecovered().wantNodes(t, "grouped/final", "a")
}

func TestFrozenNodeThatResumesDuringTheNextAttempt(t *testing.T) {
	t.Parallel()
	a, b, _ := newCluster(t).startThree()
	s := startShuffle(a)
	s.suffer(func() { b.signal(syscall.SIGSTOP) })
	a.awaitRows(s.run, "keyed", 1)
	b.signal(syscall.SIGCONT)
	s.wantRecovered()
	a.awaitMembers("a", "b", "c")
}

func TestFrozenNodeThatResumesAfterTheRun(t *testing.T) {
	t.Parallel()
	a, b, _ := newCluster(t).startThree()
	s := startShuffle(a)
	s.suffer(func() { b.signal(syscall.SIGSTOP) })
	s.wantRecovered().wantNodes(t, "grouped/final", "a", "c")

	b.signal(syscall.SIGCONT)
	a.awaitMembers("a", "b", "c")
	b.awaitMembers("a", "b", "c")
	wantSums(b, "a", "b", "c")
	// Its workers of the first attempt have woken by now, and must not have touched what the second saved.
	s.wantRows()
	must(t, os.Remove(s.output()))
	if again := b.run(s.file); again.WorkersStarted != 1 {
		t.Errorf("more than the writer ran again: %+v", again.Steps)
	}
	s.wantRows()
}
