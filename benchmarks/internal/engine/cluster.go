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

// Cluster is nodes on loopback that share a warehouse.
type Cluster struct {
	secret string
	nodes  []*node
}

// StartCluster starts a node for each number of cores, and returns once all have joined.
func (e *Engines) StartCluster(ctx context.Context, warehouse string, cores ...int) (*Cluster, error) {
	c := &Cluster{secret: "REPRISE_SECRET=" + rand.Text()}
	for i, count := range cores {
		flags := []string{"--name", fmt.Sprint("node", i), "--warehouse", warehouse}
		if i > 0 {
			flags = append(flags, "--join", c.nodes[0].address)
		}
		n, err := e.startNode(ctx, []string{c.secret, fmt.Sprint("GOMAXPROCS=", count)}, flags...)
		if err != nil {
			_, stopErr := c.Stop()
			return nil, errors.Join(err, stopErr)
		}
		c.nodes = append(c.nodes, n)
	}
	return c, nil
}

// Stop ends the nodes, and returns the CPU time of their whole lives and the highest peak of any.
func (c *Cluster) Stop() (cost Cost, err error) {
	lives, err := c.StopEach()
	for _, life := range lives {
		cost.CPU, cost.PeakBytes = cost.CPU+life.CPU, max(cost.PeakBytes, life.PeakBytes)
	}
	return cost, err
}

// StopEach ends the nodes, and returns what each took in its life, less the wall time.
func (c *Cluster) StopEach() (lives []Cost, err error) {
	for _, n := range slices.Backward(c.nodes) {
		life, stopErr := n.stop()
		lives, err = append(lives, life), errors.Join(err, stopErr)
	}
	return lives, err
}

// RunOn is Run on a cluster that has the workflow's warehouse, and gives the client's cost. It is an error if a node
// gets no worker, or a region restarts.
func (w Workflow) RunOn(ctx context.Context, c *Cluster, want answer.Table) (Cost, error) {
	args := append([]string{"run", w.path, "--cluster", c.nodes[0].address, "--json"}, w.settings...)
	report, cost, err := Execute(ctx, "", []string{c.secret}, w.engines.reprise, args...)
	if err != nil {
		return cost, err
	}
	if err := checkSpread(report, len(c.nodes)); err != nil {
		return cost, fmt.Errorf("%s: %w", w.path, err)
	}
	return cost, w.check(ctx, want)
}

// RunOnCluster is RunOn for new nodes, one for each number of cores.
//
// The wall time is the client's, and so leaves out starting the nodes. The CPU time is that of the client and of the
// nodes' whole lives. The peak is the highest of any node.
func (w Workflow) RunOnCluster(ctx context.Context, want answer.Table, cores ...int) (Cost, error) {
	c, err := w.engines.StartCluster(ctx, w.warehouse, cores...)
	if err != nil {
		return Cost{}, err
	}
	client, err := w.RunOn(ctx, c, want)
	nodes, stopErr := c.Stop()
	return Cost{Wall: client.Wall, CPU: client.CPU + nodes.CPU, PeakBytes: nodes.PeakBytes}, errors.Join(err, stopErr)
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
