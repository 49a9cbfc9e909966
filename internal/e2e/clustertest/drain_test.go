//go:build unix

package clustertest

import (
	"fmt"
	"syscall"
	"testing"

	health "google.golang.org/grpc/health/grpc_health_v1"
)

// drain sends SIGTERM, and waits until the node says that it is not serving.
func (n *node) drain() {
	n.t.Helper()
	checks := health.NewHealthClient(n.observer().conn)
	n.signal(syscall.SIGTERM)
	eventually(n.t, func() error {
		reply, err := checks.Check(n.context(), &health.HealthCheckRequest{})
		if must(n.t, err); reply.Status != health.HealthCheckResponse_NOT_SERVING {
			return fmt.Errorf("node %s is %v", n.name, reply.Status)
		}
		return nil
	})
}

func TestDrainedNodesFinishTheirWork(t *testing.T) {
	t.Parallel()
	all := newCluster(t)
	a, b, c := all.startThree()
	s := startShuffle(a)
	c.drain()
	a.drain()
	b.command("run", b.user.file("sums.yaml", sumsWorkflow)).wantComplaint("shutting down")
	r := completed(s.client)
	a.wantExit(0)
	c.wantExit(0)
	if r.Restarts != 0 {
		t.Errorf("%d regions started again", r.Restarts)
	}
	r.wantNodes(t, "grouped/partial", "a", "b", "c")
	r.wantNodes(t, "result", "a", "b")
	b.awaitMembers("b")
	s.controller = all.start("a", "--listen", a.address)
	s.wantRows()
}

// twoSlowRegions has a slow stream, and a slow one after it that reads its result.
const twoSlowRegions = `
name: two
operators:
  numbers: {type: range, count: 2000}
  first:   {type: throttle, input: numbers, rows_per_second: 1000, workers: 1}
  sorted:  {type: sort, input: first, by: i desc}
  second:  {type: throttle, input: sorted, rows_per_second: 10000, workers: 1}
  result:  {type: aggregate, input: second, columns: {total: sum(i)}}
`

func TestADrainedControllerHandsOverBetweenRegions(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	a := c.start("a")
	b := c.start("b", "--join", a.address)
	file := c.file("two.yaml", twoSlowRegions)
	follower := a.command("run", file, "--json")
	a.awaitRows(a.awaitRun("two"), "first", 0)
	a.drain()
	a.run(c.file("sums.yaml", sumsWorkflow)).wantNodes(t, "result", "b") // it passes new runs on
	a.wantExit(0)

	r := completed(follower)
	if r.Takeovers != 1 || r.Restarts != 0 || r.step(t, "first").Status != "skipped" {
		t.Errorf("the run ended as %+v", r)
	}
	r.wantNodes(t, "second", "b")
	wantText(t, "the result", b.result(file), "total\n1999000\n")
	c.wantEmptyQueue()
}

func TestDrainingEndsWithTheGracePeriodOrASecondSignal(t *testing.T) {
	t.Parallel()
	c := newPostgresCluster(t)
	a := c.start("a", "--grace", "100ms")
	b := c.start("b", "--join", a.address, "--grace", "1h")
	run := a.detach(c.file("slow.yaml", stampedSlowly))
	a.awaitRows(run, "stamped", 0)
	a.signal(syscall.SIGTERM)
	a.wantExit(0)
	b.awaitRows(run, "stamped", 0)

	b.drain()
	b.signal(syscall.SIGTERM)
	b.wantExit(-1)
}
