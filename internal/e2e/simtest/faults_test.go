package simtest

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/machine"
	pb "github.com/reprise-flow/reprise/proto"
)

// noticeAfter is about how long membership takes to give up on a node.
const noticeAfter = 3 * time.Second

// faultKinds lists what inject can do. The kinds that end a run are as likely as each of the others.
var faultKinds = []string{
	"death", "freeze", "frozen controller", "partition", "deafness", "muteness", "drain", "join", "broken stream", "unfit node", "damage",
	"pause", "cancel", "operator error",
}

// inject makes a fault happen, if the run is at a point where it can.
func (w *world) inject(kind string) {
	c, own := w.controller, w.nodes[0]
	victim := w.nodes[w.random.IntN(len(w.nodes))]
	if c.last != nil || victim.dead {
		return
	}
	switch kind {
	case "join":
		w.meet(kind, own.Member)
		w.addNode()
	case "frozen controller":
		w.freeze(kind, own)
	case "pause":
		w.meet(kind, own.Member)
		own.after(0, func() { c.request(true) })
		own.after(w.upTo(longestFault), func() { c.request(false) })
	case "cancel":
		w.meet(kind, own.Member)
		w.fatal = true
		own.after(0, func() { c.take(machine.Cancel{}) })
	case "partition":
		share := w.random.Float64() / 2
		w.meet(kind, own.Member)
		length := w.upTo(longestFault)
		for _, n := range w.nodes[1:] {
			if n == victim || w.chance(share) {
				w.cutOff(n, true, true, length)
			}
		}
	case "death", "freeze", "deafness", "muteness", "drain":
		if victim != own {
			w.strikeNode(kind, victim)
		}
	default:
		if running := victim.host.running(); len(running) > 0 && !victim.frozen {
			w.strikeFragment(kind, oneOf(w.random, running...))
		}
	}
}

func (w *world) strikeNode(kind string, n *node) {
	switch kind {
	case "death":
		w.meet(kind, n.Member)
		n.dead = true
		w.suspect(n, func() bool { return true })
		if w.chance(0.5) { // the machine is up, and resets the connections
			for _, f := range n.host.running() {
				f.start.breakStreams()
			}
		}
	case "freeze":
		w.freeze(kind, n)
	case "drain":
		w.meet(kind, n.Member)
		n.Member = proto.CloneOf(n.Member)
		n.Draining = true
		w.after(w.upTo(w.delay), func() { w.controller.changed(n.Member) })
		w.exitOnceIdle(n)
	default:
		w.meet(kind, n.Member)
		w.cutOff(n, kind == "deafness", kind == "muteness", w.upTo(longestFault))
	}
}

// exitOnceIdle ends a draining node's process when its host has nothing left to do.
func (w *world) exitOnceIdle(n *node) {
	n.after(250*time.Millisecond, func() {
		if !n.host.isIdle() {
			w.exitOnceIdle(n)
			return
		}
		n.dead = true
		w.nodes[0].after(w.upTo(w.delay), func() { w.controller.left(n.Member) })
	})
}

func (w *world) freeze(kind string, n *node) {
	if n.frozen {
		return
	}
	w.meet(kind, n.Member)
	n.frozen = true
	w.suspect(n, func() bool { return n.frozen })
	w.after(w.upTo(longestFault), func() {
		if !n.dead {
			w.controller.joined(n.Member)
			n.wake()
		}
	})
}

func (w *world) cutOff(n *node, deaf, mute bool, length time.Duration) {
	n.deaf, n.mute = deaf, mute
	w.suspect(n, func() bool { return n.deaf || n.mute })
	w.after(length, func() {
		n.deaf, n.mute = false, false
		if !n.dead {
			w.controller.joined(n.Member)
		}
	})
}

// suspect lets membership give up on a node that is still away after a while. Sometimes it never notices, which leaves it to the leases.
func (w *world) suspect(n *node, isAway func() bool) {
	if w.chance(0.3) {
		return
	}
	w.after(noticeAfter+w.upTo(noticeAfter), func() {
		switch {
		case !isAway():
		case n == w.nodes[0]:
			for _, other := range w.nodes[1:] {
				other.after(0, other.host.controllerLeft)
			}
		default:
			w.nodes[0].after(0, func() { w.controller.left(n.Member) })
			n.after(0, n.host.controllerLeft)
		}
	})
}

func (w *world) strikeFragment(kind string, f *fragment) {
	failure := &pb.RegionFailed{}
	switch kind {
	case "broken stream":
		if len(f.order.Members) == 1 {
			return
		}
		failure.Lost = true
	case "unfit node":
		if f.node == w.nodes[0] {
			return
		}
		failure.Lost = true
		failure.UnfitMember = f.node.Id
	case "damage":
		inputs := inputsOf(f.order)
		if len(inputs) == 0 || !w.mayPlanAgain() {
			return
		}
		failure.DamagedLocation = oneOf(w.random, inputs...)
	case "operator error":
		w.fatal = true
	}
	w.meet(kind, f.node.Member)
	f.fail(failure, kind)
}

// mayPlanAgain reports whether the run must survive one more fault that makes it plan again.
func (w *world) mayPlanAgain() bool { return w.met["damage"]+w.met["lapsed lease"] < 3 }

// inputsOf returns the locations that an order reads.
func inputsOf(order *pb.StartRegion) (locations []string) {
	for _, task := range order.Steps {
		for _, in := range task.Inputs {
			if in.Location != "" {
				locations = append(locations, in.Location)
			}
			locations = append(locations, in.EarlierRounds...)
		}
	}
	return locations
}
