package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Cost is what a process took from its start to its exit.
type Cost struct {
	Wall, CPU time.Duration
	// PeakBytes is the most resident memory, or 0 where the system does not tell. Linux starts a child's count at its
	// parent's peak, so whatever is large, such as DuckDB and dbgen, is kept out of the measuring process.
	PeakBytes int64
}

func costOf(state *os.ProcessState, wall time.Duration) Cost {
	return Cost{Wall: wall, CPU: state.UserTime() + state.SystemTime(), PeakBytes: peakBytes(state)}
}

// command prepares a program, with env added to this process's variables other than Reprise's own.
func command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	// An interrupt lets the program remove its temporary files.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	for _, variable := range cmd.Environ() {
		if !strings.HasPrefix(variable, "REPRISE_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// Execute runs a program in a folder, and returns its standard output.
func Execute(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, Cost, error) {
	cmd := command(ctx, env, program, args...)
	var stdout bytes.Buffer
	cmd.Dir, cmd.Stdout = dir, &stdout
	cost, err := timed(cmd)
	return stdout.Bytes(), cost, err
}

// timed runs a command. An error holds its standard error.
func timed(cmd *exec.Cmd) (Cost, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	err := cmd.Run()
	wall := time.Since(began)
	if err != nil {
		return Cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return costOf(cmd.ProcessState, wall), nil
}
