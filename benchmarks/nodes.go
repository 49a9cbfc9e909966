package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/answer"
	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// This file holds how work is shared among nodes. Few cores cannot show a speed-up, so it goes by CPU time alone.

const (
	// These are the most for the busiest node over an even share, for all nodes over one, and for the busiest with a heavy key.
	busiestFactor, togetherFactor, heavyKeyFactor = 1.4, 1.6, 2
	// clusterMemory is divided evenly among the nodes.
	clusterMemory       = 12_000 * megabyte
	heavyKeyRows  int64 = 100_000_000
)

var nodeCounts = []int{1, 2, 4, 8}

// shares is the CPU time of some runs on one number of nodes. busiest adds up that of each cluster's busiest node.
type shares struct {
	nodes        int
	busiest, all time.Duration
}

func (s shares) ofBusiest(name string) figure {
	name = fmt.Sprintf("%s on %d nodes: the busiest node's CPU time", name, s.nodes)
	return compare(name, engine.Cost{Wall: s.busiest}, engine.Cost{Wall: s.all / time.Duration(s.nodes)})
}

func (s shares) ofAll(name string, one shares) figure {
	return compare(fmt.Sprintf("%s on %d nodes: the CPU time of all", name, s.nodes), engine.Cost{Wall: s.all}, engine.Cost{Wall: one.all})
}

// nodeRun is a workflow for a cluster with some warehouse, and its answer.
type nodeRun struct {
	workflow func(warehouse string) engine.Workflow
	want     answer.Table
}

// measureNodes runs each query once on each number of one-core nodes, on ten times the data. The nodes start anew for so many queries.
func (b bench) measureNodes(ctx context.Context, queriesPerCluster int) (figures []figure, err error) {
	data, err := b.ensureTables(ctx, 10*b.scale)
	if err != nil {
		return nil, err
	}
	b.Engines = b.On(data)
	var runs []nodeRun
	for _, q := range b.queries {
		want, _, err := b.DuckDB(ctx, q.sql())
		if err != nil {
			return nil, err
		}
		runs = append(runs, nodeRun{func(warehouse string) engine.Workflow { return b.Query(q.workflow(), warehouse) }, want})
	}
	sums := make([]shares, len(nodeCounts))
	for some := range slices.Chunk(runs, queriesPerCluster) {
		for i, nodes := range nodeCounts {
			log.Printf("running %d of the queries on %d nodes", len(some), nodes)
			s, err := b.sharesOf(ctx, nodes, some...)
			if err != nil {
				return nil, err
			}
			sums[i] = shares{nodes, sums[i].busiest + s.busiest, sums[i].all + s.all}
		}
	}
	name := "TPC-H"
	if queriesPerCluster == 1 {
		name = "TPC-H, with fresh nodes for each query,"
	}
	for _, s := range sums[1:] {
		figures = append(figures, s.ofBusiest(name).atMost(busiestFactor, "an even share"), s.ofAll(name, sums[0]).atMost(togetherFactor, "one node"))
	}
	return figures, nil
}

// measureHeavyKey shuffles a join in which one key has half of so many rows.
func (b bench) measureHeavyKey(ctx context.Context, rows int64) (figures []figure, err error) {
	for _, nodes := range nodeCounts[2:] {
		s, err := b.sharesOf(ctx, nodes, nodeRun{func(warehouse string) engine.Workflow {
			return b.Workflow("nodes/heavy.yaml", warehouse).Set("rows", fmt.Sprint(rows)).Set("keys", fmt.Sprint(rows/20)).Flags("--joins", "shuffle")
		}, numbersBelow(rows)})
		if err != nil {
			return nil, err
		}
		figures = append(figures, s.ofBusiest("A heavy key").atMost(heavyKeyFactor, "an even share"))
	}
	return figures, nil
}

func (b bench) sharesOf(ctx context.Context, nodes int, runs ...nodeRun) (s shares, err error) {
	err = b.onNodes(ctx, nodes, func(c *engine.Cluster, warehouse string) error {
		for _, run := range runs {
			if _, err := run.workflow(warehouse).Within(fmt.Sprint(clusterMemory/nodes)).RunOn(ctx, c, run.want); err != nil {
				return err
			}
		}
		return nil
	}, func(lives []engine.Cost) {
		s.nodes = nodes
		for _, life := range lives {
			s.busiest, s.all = max(s.busiest, life.CPU), s.all+life.CPU
		}
	})
	return s, err
}

// onNodes runs something on fresh one-core nodes with an empty warehouse, and then passes on what each took in its life.
func (b bench) onNodes(ctx context.Context, nodes int, run func(c *engine.Cluster, warehouse string) error, took func([]engine.Cost)) error {
	warehouse, err := b.warehouse()
	if err != nil {
		return err
	}
	defer os.RemoveAll(warehouse)
	c, err := b.StartCluster(ctx, warehouse, slices.Repeat([]int{1}, nodes)...)
	if err != nil {
		return err
	}
	err = run(c, warehouse)
	lives, stopErr := c.StopEach()
	took(lives)
	return errors.Join(err, stopErr)
}

// measureKills checks each query's answer on four nodes that shuffle every join, one of which is killed meanwhile.
func (b bench) measureKills(ctx context.Context) ([]figure, error) {
	restarted := 0
	for _, q := range b.queries {
		log.Print("running ", q, " while a node is killed")
		want, _, err := b.DuckDB(ctx, q.sql())
		if err == nil {
			err = b.onNodes(ctx, 4, func(c *engine.Cluster, warehouse string) error {
				restarts, err := b.Query(q.workflow(), warehouse).Flags("--joins", "shuffle").RunAndKill(ctx, c, want)
				restarted += min(restarts, 1)
				return err
			}, func([]engine.Cost) {})
		}
		if err != nil {
			return nil, err
		}
	}
	name := fmt.Sprintf("Right answers with a node killed: %d of %d runs restarted a region", restarted, len(b.queries))
	return []figure{{name: name}}, nil
}
