//go:build unix

package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// extent is a test's size: small, unless REPRISE_TEST_FULL is set.
func extent[T any](small, full T) T {
	if os.Getenv("REPRISE_TEST_FULL") != "" {
		return full
	}
	return small
}

// program prepares the command as a process of its own.
func (s shell) program(command string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		s.Error(err)
	}
	process := exec.CommandContext(s.Context(), self, strings.Fields(command)...)
	process.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	return process
}

// eachStorage runs a test in a folder with SQLite, and on S3 with PostgreSQL.
func eachStorage(t *testing.T, workflow string, test func(s shell)) {
	t.Run("local", func(t *testing.T) { test(newShell(t, workflow)) })
	t.Run("servers", func(t *testing.T) {
		s := newShell(t, workflow)
		t.Setenv("REPRISE_WAREHOUSE", testkit.S3(t))
		t.Setenv("REPRISE_CATALOG", testkit.Postgres(t))
		test(s)
	})
}

const variants = `params: {rows: 20000, step: 1, out: out}
operators:
  r: {type: range, count: $rows, save: true}
  sorted: {type: sort, input: r, by: i desc}
  kept: {type: filter, input: sorted, where: i % $step = 0, save: true}
  joined: {type: join, left: kept, right: r, keys: i}
  total: {type: aggregate, input: joined, columns: {total: sum(i)}, view: true}
  w: {type: write_csv, input: total, path: "${out}.csv"}`

// variant returns the command for one version of variants, and its answer.
func variant(rows, step int, out string) (command, total string) {
	last := (rows - 1) / step
	return fmt.Sprintf("run f.yaml --set rows=%d --set step=%d --set out=%s", rows, step, out), fmt.Sprint(step * last * (last + 1) / 2)
}

// runVariant fails on any warning, and unless both what is printed and what is written are right.
func (s shell) runVariant(rows, step int, out string) error {
	command, total := variant(rows, step, out)
	printed, err := s.program(command).CombinedOutput()
	written, _ := os.ReadFile(out + ".csv")
	if err != nil || !strings.Contains(string(printed), total+"\n") || strings.Contains(string(printed), "warning") || string(written) != "total\n"+total+"\n" {
		return errors.Join(fmt.Errorf("%s wrote %q, want %s, and printed\n%s", command, written, total, printed), err)
	}
	return nil
}

// wantTidy checks that the runs have left nothing for gc, and that the catalog accounts for every byte.
func (s shell) wantTidy() client.Trimmed {
	s.Helper()
	defer s.run("cache verify f.yaml", 0) // last, since it tidies too
	var t client.Trimmed
	if err := json.Unmarshal([]byte(s.run("cache gc f.yaml --dry-run --json", 0)), &t); err != nil || len(t.Evicted)+len(t.Swept) > 0 || t.Bytes > t.MaxBytes || t.PinnedBytes > 0 {
		s.Errorf("gc would do %+v: %v", t, err)
	}
	if os.Getenv("REPRISE_WAREHOUSE") != "" {
		return t
	}
	var bytes int64
	files, _ := fs.Glob(os.DirFS(".reprise"), "*/*/*/*")
	for _, file := range files {
		if info, err := os.Stat(filepath.Join(".reprise", file)); err == nil {
			bytes += info.Size()
		}
	}
	if bytes != t.Bytes {
		s.Errorf("the files have %d bytes, and the catalog knows of %d", bytes, t.Bytes)
	}
	return t
}

func TestKillsAtRandomMoments(t *testing.T) {
	if runtime.GOOS != "linux" {
		testkit.Lacks(t, "Linux, where a lease ends with its process")
	}
	eachStorage(t, variants, func(s shell) {
		s.run("cache gc f.yaml --max-size 1MB", 0)
		random, began := rand.New(rand.NewPCG(1, 2)), time.Now()
		if err := s.runVariant(20000, 1, "out"); err != nil {
			s.Fatal(err)
		}
		span, tries := time.Since(began), 0
		for kills := 0; kills < extent(6, 200); tries++ {
			rows, step := 20001+tries/2, 1+random.IntN(5)
			command, _ := variant(rows, step, "out")
			process := s.program(command)
			if err := process.Start(); err != nil {
				s.Fatal(err)
			}
			// The span follows a run's length under the machine's load. Its first third is mostly the process's start.
			timer := time.AfterFunc(span/3+time.Duration(random.Int64N(int64(span*2/3))), func() { _ = process.Process.Kill() })
			err := process.Wait()
			if timer.Stop(); process.ProcessState.ExitCode() == -1 {
				kills, span = kills+1, span*21/20
			} else if span = span * 4 / 5; err != nil {
				s.Fatal(err)
			}
			if err := s.runVariant(rows, step, "out"); err != nil {
				s.Fatal(err)
			}
			if s.wantTidy(); s.Failed() {
				s.FailNow()
			}
		}
		runs := s.run("runs f.yaml --limit 200", 0)
		if strings.Contains(runs, "running") {
			s.Errorf("a killed run is still running:\n%s", runs)
		}
		s.Logf("%d tries within %v; of the last 200 runs, %d were killed between plan and end", tries, span, strings.Count(runs, "failed"))
	})
}

func TestEightProcessesUnderATightLimit(t *testing.T) {
	eachStorage(t, variants, func(s shell) {
		s.run("cache gc f.yaml --max-size 600kB", 0)
		end := time.Now().Add(extent(2*time.Second, time.Minute))
		var runs, trims atomic.Int64
		var group errgroup.Group
		for i := range 8 {
			group.Go(func() (err error) {
				random := rand.New(rand.NewPCG(uint64(i), 0))
				for n := 0; err == nil && (n < 2 || time.Now().Before(end)); n++ {
					err = s.runVariant(20000+random.IntN(3), 1+random.IntN(6), fmt.Sprint("out", i))
					runs.Add(1)
				}
				return err
			})
		}
		group.Go(func() error {
			for ; time.Now().Before(end.Add(-time.Second)); trims.Add(1) { // the last word on the limit is the runs'
				if printed, err := s.program("cache gc f.yaml").CombinedOutput(); err != nil {
					return fmt.Errorf("%w: %s", err, printed)
				}
			}
			return nil
		})
		if err := group.Wait(); err != nil {
			s.Fatal(err)
		}
		s.Logf("%d runs and %d trims left %+v", runs.Load(), trims.Load(), s.wantTidy())
	})
}

func TestKillingOneOfTwoRunsOnOneUpstream(t *testing.T) {
	s := newShell(t, `params: {rate: 0.001}
operators:
  a: {type: range, count: 3}
  sorted: {type: sort, input: a, by: i desc}
  slow: {type: throttle, input: sorted, rows_per_second: $rate}
  w: {type: write_csv, input: slow, path: out.csv}`)
	victim, survivor := s.program("run f.yaml"), s.program("run f.yaml --set rate=3")
	for i, process := range []*exec.Cmd{victim, survivor} {
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		// Another process's progress shows only in the warehouse.
		for strings.Count(s.run("runs f.yaml", 0), "\n") < i+2 || !strings.Contains(s.run("cache ls f.yaml", 0), "sorted.out") {
			time.Sleep(5 * time.Millisecond)
		}
	}
	if err := victim.Process.Kill(); err != nil || victim.Wait() == nil {
		t.Fatalf("the first run was not killed: %v", err)
	}
	s.run("cache gc f.yaml --max-size 0", 0)
	err := survivor.Wait()
	if written, _ := os.ReadFile("out.csv"); err != nil || string(written) != "i\n2\n1\n0\n" {
		t.Errorf("the other run wrote %q: %v", written, err)
	}
	if drafts, _ := filepath.Glob(".reprise-*"); runtime.GOOS == "linux" && (drafts != nil || !strings.Contains(s.run("runs f.yaml", 0), "failed")) {
		t.Errorf("the killed run left %v, or is not failed", drafts)
	}
}
