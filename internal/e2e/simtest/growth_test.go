package simtest

import (
	"io"
	"testing"

	pb "github.com/reprise-flow/reprise/proto"
)

// A run without faults must cost each node the same messages in a cluster of any size. Only the order to start grows, since it
// lists the other nodes.
func TestControlTrafficGrowsWithNodes(t *testing.T) {
	const mostBytesPerMember = 70
	compiled := compile(t, joinAndSum)
	var small traffic
	for _, nodes := range []int{10, 100, 1000} {
		w := simulate(calm(compiled, nodes), io.Discard)
		last := w.controller.last
		if len(w.check.broken) > 0 || last.State != pb.RunState_RUN_STATE_COMPLETED {
			t.Fatalf("%d nodes: %q", nodes, w.check.broken)
		}
		for _, step := range last.Steps {
			if len(step.Nodes) != nodes {
				t.Errorf("%s ran on %d of %d nodes", step.Id, len(step.Nodes), nodes)
			}
		}
		orders := w.traffic["StartRegion"]
		var rest traffic
		for kind, sent := range w.traffic {
			if kind != "StartRegion" {
				rest = traffic{rest.messages + sent.messages, rest.bytes + sent.bytes}
			}
		}
		others := nodes - 1
		each := traffic{rest.messages / others, rest.bytes / others}
		t.Logf("%4d nodes, %d regions: %d orders of %d bytes; beside them, for each node %d messages with %d bytes",
			nodes, len(w.starts), orders.messages, orders.bytes/orders.messages, each.messages, each.bytes)
		if nodes == 10 {
			small = each
		}
		if each.messages > small.messages*4/3 || each.bytes > small.bytes*4/3 {
			t.Errorf("each of %d nodes has %+v, and each of 10 has %+v", nodes, each, small)
		}
		if orders.messages > len(w.starts)*others || orders.bytes/orders.messages > 1500+mostBytesPerMember*nodes {
			t.Errorf("%d nodes got orders of %+v", nodes, orders)
		}
	}
}

// A large cluster loses nodes more often, and would be far slower on one. So it must try more often before it falls back on that.
func TestALargeClusterOutlastsManyLosses(t *testing.T) {
	s := calm(compile(t, "\n  rows: {type: range, count: 9000000}"), 300)
	s.doomedStarts = 8
	w := simulate(s, io.Discard)
	if last := w.controller.last; len(w.check.broken) > 0 || last.Restarts != 8 || len(last.Steps[0].Nodes) != 292 {
		t.Errorf("after %d restarts the run ended on %d nodes: %q", last.Restarts, len(last.Steps[0].Nodes), w.check.broken)
	}
}
