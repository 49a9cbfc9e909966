package node

import (
	"context"
	"time"

	"github.com/reprise-flow/reprise/worker"
)

// idleEvery is how often a draining node looks whether its fragments have ended. It waits that long before the first look too,
// for the orders that were on their way.
const idleEvery = 250 * time.Millisecond

// Drain lets a listening node's work come to an end, so that Close then costs the cluster nothing. The node reports itself as
// not serving, and gets no new runs or regions. Drain returns once it controls no run and hosts no workers, or ctx has ended.
func (n *Node) Drain(ctx context.Context) {
	if n.member == nil {
		return
	}
	n.config.Log.Info("node is draining")
	if n.controllers != nil {
		n.controllers.BeginDrain()
	}
	n.member.membership.AnnounceDraining()
	n.member.health.Shutdown()
	if n.controllers != nil {
		n.controllers.AwaitDrained(ctx)
	}
	for {
		select {
		case <-time.After(idleEvery):
		case <-ctx.Done():
		}
		if n.isIdle() {
			return
		}
		if ctx.Err() != nil {
			n.config.Log.Warn("the grace period has ended before the node's work")
			return
		}
	}
}

// isIdle reports whether the node has no work left that its leaving would lose.
func (n *Node) isIdle() bool {
	idle := make(chan bool, 1)
	n.system.Send(n.host, worker.AskIdle{Reply: idle})
	return <-idle && (n.controllers == nil || n.controllers.Counts().Live == 0)
}
