package clustertest

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// distantWorkflow shuffles a join, and sorts all of its rows. Its probe takes rows / speed seconds.
const distantWorkflow = `
name: distant
params: {rows: 60000, speed: 100000000}
operators:
  keys:    {type: range, count: 20000}
  squares: {type: derive, input: keys, columns: {square: i * i}}
  renamed: {type: select, input: squares, rename: {i: k}}
  numbers: {type: range, count: $rows}
  paced:   {type: throttle, input: numbers, rows_per_second: $speed, workers: 1}
  keyed:   {type: derive, input: paced, columns: {k: i % 20000}}
  joined:  {type: join, left: keyed, right: renamed, keys: [k]}
  result:  {type: sort, input: joined, by: [square desc, i]}
`

func distantAnswer() string {
	const keys, rows = 20000, 60000
	var text strings.Builder
	text.WriteString("i,k,square\n")
	for k := keys - 1; k >= 0; k-- {
		for i := k; i < rows; i += keys {
			fmt.Fprintf(&text, "%d,%d,%d\n", i, k, k*k)
		}
	}
	return text.String()
}

// awaitListed is awaitMembers for a node that only programs on its own host can reach.
func (n *node) awaitListed(count int) {
	n.t.Helper()
	eventually(n.t, func() error {
		if members := decode[[]struct{ Name string }](n.command("nodes", "--json"), 0); len(members) != count {
			return fmt.Errorf("node %s knows %v", n.name, members)
		}
		return nil
	})
}

func TestNodesInNamespacesWithDelayAndAPartition(t *testing.T) {
	t.Parallel()
	hosts := newHosts(t, 3, 5*time.Millisecond)
	c := newCluster(t)
	var nodes []*node
	for i, h := range hosts {
		c.user = c.on(h)
		nodes = append(nodes, c.start(string(rune('a'+i)), "--listen", h.ip.String()+":7450", "--join", hosts[0].ip.String()+":7450"))
	}
	a, cut := nodes[0], hosts[2]
	file := c.file("distant.yaml", distantWorkflow)
	start := func(n *node, flags ...string) *process {
		return n.command(append([]string{"run", file, "--json", "--no-cache", "--joins", "shuffle"}, flags...)...)
	}
	wantAnswer := func(when string, n *node, run *process, names ...string) report {
		t.Helper()
		r := completed(run)
		r.wantNodes(t, "joined/probe", names...)
		wantText(t, "the rows "+when, n.result(file), distantAnswer())
		return r
	}
	wantAnswer("with delay", a, start(a), "a", "b", "c")

	// Only the shuffle sends that node so many bytes, so the cut falls into it.
	const shuffled = 100_000
	before := cut.received.Load()
	run := start(a, "--set", "speed=30000")
	eventually(t, func() error {
		if got := cut.received.Load() - before; got < shuffled {
			return fmt.Errorf("node c has got %d bytes", got)
		}
		return nil
	})
	cut.cutOff.Store(true)
	if r := wantAnswer("after a partition", a, run, "a", "b"); r.Restarts == 0 {
		t.Error("no region was started again")
	}

	cut.cutOff.Store(false)
	for _, n := range nodes {
		n.awaitListed(len(nodes))
	}
	wantSums(nodes[2], "a", "b", "c")
}
