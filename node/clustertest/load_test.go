//go:build unix

package clustertest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/workflow"
)

const (
	// Connections between nodes come and go, and so do a few goroutines. One left by each of fifty runs would show.
	spareGoroutines = 10
	spareHeap       = 4 << 20
)

func TestFiftyRunsAtOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, b, third := c.startThree()
	nodes := []*node{a, b, third}
	flow, err := workflow.Load(c.file("sums.yaml", sumsWorkflow))
	must(t, err)
	var clients []*client.Client
	for i, n := range nodes {
		dialled, err := client.Dial(n.context(), n.address, client.DialOptions{Secret: c.secret})
		must(t, err)
		defer dialled.Close()
		clients = append(clients, dialled)
		// This opens the connections that then stay.
		must(t, runSums(n.context(), dialled, flow, 100+i))
	}
	var goroutines, heap []float64
	for _, n := range nodes {
		goroutines, heap = append(goroutines, n.metric("go_goroutines")), append(heap, n.metric("go_memstats_heap_inuse_bytes"))
	}

	var group sync.WaitGroup
	for i := range 50 {
		ctx := a.context()
		group.Go(func() {
			// Some runs are alike, and so race to save the same results.
			if err := runSums(ctx, clients[i%len(clients)], flow, 140_000+i%40); err != nil {
				t.Errorf("run %d: %v", i, err)
			}
		})
	}
	group.Wait()

	a.awaitMetric("reprise_runs_live", 0)
	a.awaitMetric("reprise_runs_queued", 0)
	for i, n := range nodes {
		n.awaitMetric("go_goroutines", goroutines[i]+spareGoroutines)
		n.awaitMetric("go_memstats_heap_inuse_bytes", heap[i]+spareHeap)
	}
}

// runSums runs sumsWorkflow through the library, and checks its rows.
func runSums(ctx context.Context, c *client.Client, flow *workflow.Workflow, rows int) error {
	report, err := c.Run(ctx, flow, client.Options{Set: map[string]string{"rows": fmt.Sprint(rows)}})
	if err != nil {
		return err
	}
	result, err := c.Result(ctx, flow, report.Run, "result")
	if err != nil {
		return err
	}
	defer result.Release()
	var got strings.Builder
	got.WriteString("k,total\n")
	for result.Next() {
		record := result.Record()
		for row := range int(record.NumRows()) {
			fmt.Fprintf(&got, "%s,%s\n", record.Column(0).ValueStr(row), record.Column(1).ValueStr(row))
		}
	}
	if want := sumsAnswer(rows); result.Err() == nil && got.String() != want {
		return fmt.Errorf("got\n%swant\n%s", &got, want)
	}
	return result.Err()
}
