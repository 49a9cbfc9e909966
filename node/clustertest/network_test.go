//go:build unix

package clustertest

import "testing"

// startProxied starts the nodes a, b and c, each behind its own proxy. Clients go to them directly.
func startProxied(t *testing.T) ([]*node, []*proxy) {
	t.Helper()
	c := newCluster(t)
	a, toA := c.startBehindProxy("a")
	b, toB := c.startBehindProxy("b", "--join", toA.address())
	third, toThird := c.startBehindProxy("c", "--join", toA.address())
	a.awaitMembers("a", "b", "c")
	return []*node{a, b, third}, []*proxy{toA, toB, toThird}
}

// All nodes stay members here, so only the broken streams tell of the fault.
func TestConnectionsAreReset(t *testing.T) {
	t.Parallel()
	nodes, proxies := startProxied(t)
	s := startShuffle(nodes[0])
	s.suffer(func() {
		for _, p := range proxies {
			p.reset()
		}
	})
	s.wantRecovered()
	nodes[0].awaitMembers("a", "b", "c")
}

// The node can still call the others, and so tell them that it lives, but they cannot call it.
func TestNodeIsCutOffOneWay(t *testing.T) {
	t.Parallel()
	nodes, proxies := startProxied(t)
	s := startShuffle(nodes[0])
	s.suffer(proxies[1].silence)
	s.wantRecovered().wantNodes(t, "grouped/final", "a", "c")
}

func TestAllNodesAreCutOffAndMeetAgain(t *testing.T) {
	t.Parallel()
	nodes, proxies := startProxied(t)
	s := startShuffle(nodes[0])
	s.suffer(func() {
		for _, p := range proxies {
			p.silence()
		}
	})
	s.wantRecovered().wantNodes(t, "grouped/final", "a")

	for _, p := range proxies {
		p.mend()
	}
	for _, n := range nodes {
		n.awaitMembers("a", "b", "c")
	}
	wantSums(nodes[2], "a", "b", "c")
	s.wantRows()
}
