package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

// progress is the part of a run's report that tells when to kill a node.
type progress struct {
	State    string
	Restarts int
	Steps    []stepProgress
}

type stepProgress struct {
	ID, State string
	Shuffled  bool
}

// isShuffling reports whether a shuffled join is running or, if the plan has no join, any step.
func (p progress) isShuffling() bool {
	joins := slices.ContainsFunc(p.Steps, func(s stepProgress) bool { return strings.HasSuffix(s.ID, "/probe") })
	return slices.ContainsFunc(p.Steps, func(s stepProgress) bool { return s.State == "running" && (s.Shuffled || !joins) })
}

// RunAndKill runs the workflow on a cluster, kills the last node as soon as the run is seen to shuffle, and checks the answer.
// It returns how often a region started again, which is 0 if the run ended too soon.
func (w Workflow) RunAndKill(ctx context.Context, c *Cluster, want answer.Table) (restarts int, err error) {
	ask := func(args ...string) ([]byte, error) {
		out, _, err := Execute(ctx, "", []string{c.secret}, w.engines.reprise, append(args, "--cluster", c.nodes[0].address)...)
		return out, err
	}
	id, err := ask(append([]string{"run", w.path, "--detach"}, w.settings...)...)
	p := progress{State: "running"}
	report := func(command string) {
		var out []byte
		if out, err = ask(command, strings.TrimSpace(string(id)), "--json"); err == nil {
			p = progress{}
			err = json.Unmarshal(out, &p)
		}
	}
	for err == nil && p.State == "running" && !p.isShuffling() {
		report("status")
	}
	if err != nil {
		return 0, err
	}
	last := c.nodes[len(c.nodes)-1]
	c.nodes = c.nodes[:len(c.nodes)-1]
	_ = last.cmd.Process.Kill()
	_ = last.cmd.Wait() // it tells of the kill
	if report("wait"); err != nil {
		return 0, err
	}
	return p.Restarts, w.check(ctx, want)
}
