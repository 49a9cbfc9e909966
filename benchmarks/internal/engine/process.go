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

// execute runs a program in a folder, with env added to this process's variables other than Reprise's own.
func execute(ctx context.Context, dir string, env []string, program string, args ...string) ([]byte, Cost, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	// An interrupt lets the program remove its temporary files.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	for _, variable := range cmd.Environ() {
		if !strings.HasPrefix(variable, "REPRISE_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, env...)

	began := time.Now()
	err := cmd.Run()
	wall := time.Since(began)
	if err != nil {
		return nil, Cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	state := cmd.ProcessState
	return stdout.Bytes(), Cost{Wall: wall, CPU: state.UserTime() + state.SystemTime(), PeakBytes: peakBytes(state)}, nil
}
