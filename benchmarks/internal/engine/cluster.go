package engine

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
)

// RunOnCluster is Run on new nodes on loopback, one for each number of cores. It is an error if a node gets no worker,
// or a region restarts.
//
// The wall time is the client's, and so leaves out starting the nodes. The CPU time is that of the client and of the
// nodes' whole lives. The peak is the highest of any node.
func (w Workflow) RunOnCluster(ctx context.Context, want answer.Table, cores ...int) (cost Cost, err error) {
	secret := "REPRISE_SECRET=" + rand.Text()
	var nodes []*node
	defer func() {
		for _, n := range slices.Backward(nodes) {
			life, stopErr := n.stop()
			cost.CPU, cost.PeakBytes, err = cost.CPU+life.CPU, max(cost.PeakBytes, life.PeakBytes), errors.Join(err, stopErr)
		}
	}()
	for i, count := range cores {
		flags := []string{"--name", fmt.Sprint("node", i), "--warehouse", w.warehouse}
		if i > 0 {
			flags = append(flags, "--join", nodes[0].address)
		}
		n, err := w.engines.startNode(ctx, []string{secret, fmt.Sprint("GOMAXPROCS=", count)}, flags...)
		if err != nil {
			return cost, err
		}
		nodes = append(nodes, n)
	}

	args := append([]string{"run", w.path, "--cluster", nodes[0].address, "--json"}, w.settings...)
	report, client, err := execute(ctx, "", []string{secret}, w.engines.reprise, args...)
	if err != nil {
		return cost, err
	}
	if err := checkSpread(report, len(nodes)); err != nil {
		return cost, fmt.Errorf("%s: %w", w.path, err)
	}
	return Cost{Wall: client.Wall, CPU: client.CPU}, w.check(ctx, want)
}

// checkSpread returns an error unless a JSON report tells of a run that used so many nodes, and lost none.
func checkSpread(text []byte, nodes int) error {
	var report struct {
		Restarts int
		Steps    []struct{ Nodes []string }
	}
	if err := json.Unmarshal(text, &report); err != nil {
		return err
	}
	used := map[string]bool{}
	for _, step := range report.Steps {
		for _, name := range step.Nodes {
			used[name] = true
		}
	}
	if len(used) != nodes || report.Restarts != 0 {
		return fmt.Errorf("workers ran on %d of %d nodes, with %d restarts", len(used), nodes, report.Restarts)
	}
	return nil
}
