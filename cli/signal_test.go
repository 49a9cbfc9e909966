//go:build unix

package cli

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestSignalKeepsFinishedResults(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newShell(t, `params: {rate: 0.001}
operators:
  a: {type: range, count: 3}
  sorted: {type: sort, input: a, by: i desc}
  slow: {type: throttle, input: sorted, rows_per_second: $rate}
  w: {type: write_csv, input: slow, path: out.csv}`)
			var out strings.Builder
			process := s.program("run f.yaml --json")
			process.Stdout = &out
			if err := process.Start(); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() { ended <- process.Wait() }()
			// Another process's progress shows only in the warehouse.
			for !strings.Contains(s.run("cache ls f.yaml", 0), "sorted.out") {
				select {
				case err := <-ended:
					t.Fatalf("the run ended early: %v", err)
				case <-time.After(5 * time.Millisecond):
				}
			}
			if err := process.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if err := <-ended; err == nil || process.ProcessState.ExitCode() != code || code > 0 && !strings.Contains(out.String(), `"state": "cancelled"`) {
				t.Errorf("exit %d, want %d, after\n%s", process.ProcessState.ExitCode(), code, &out)
			}
			if _, err := os.Stat("out.csv"); err == nil {
				t.Error("the output file is there")
			}
			s.run("show f.yaml sorted --format csv", 0, "i\n2\n1\n0\n")
			s.run("run f.yaml --set rate=1e6", 0, "reused   sorted", "Ran 2 of 4 steps")
		})
	}
}
