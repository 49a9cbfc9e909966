package simtest

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/reprise-flow/reprise/proto"
)

// longestFault is the longest that a node stays frozen or cut off, or that a message straggles. It is well beyond a lease.
const longestFault = 40 * time.Second

// node is one start of a node's process.
type node struct {
	*pb.Member
	world *world
	host  *host
	dead  bool
	// While the node is frozen, what it has to do waits in backlog.
	frozen  bool
	backlog []func()
	// A deaf node gets no message, and a mute one's messages get nowhere.
	deaf, mute bool
}

// memberNumber returns a member whose fields are as long as real ones.
func memberNumber(i, cores int) *pb.Member {
	id := fmt.Sprintf("%026d", i)
	return &pb.Member{
		Id: id, Name: fmt.Sprintf("node-%04d", i), Address: fmt.Sprintf("10.0.%d.%d:7450", i/250, i%250), Cores: int32(cores),
		Controls: true, WarehouseId: id, CatalogId: id, StartedUnixNanos: 1 << 60, Operators: 1, Memory: 16 << 30,
	}
}

func (w *world) addNode() {
	n := &node{Member: memberNumber(len(w.nodes), w.leastCores+w.random.IntN(w.mostCores-w.leastCores+1)), world: w}
	n.host = &host{node: n, hosted: map[int32]*hosted{}}
	w.nodes = append(w.nodes, n)
	w.byID[n.Id] = n
	w.controller.members = append(w.controller.members, n.Member)
}

// after has the node do something, as soon after the wait as it is awake. Equal waits keep their order.
func (n *node) after(wait time.Duration, do func()) {
	n.world.after(wait, func() {
		switch {
		case n.dead:
		case n.frozen:
			n.backlog = append(n.backlog, do)
		default:
			do()
		}
	})
}

func (n *node) wake() {
	backlog := n.backlog
	n.backlog = nil
	n.frozen = false
	for _, do := range backlog {
		do()
	}
}

// traffic counts messages and their bytes.
type traffic struct{ messages, bytes int }

// send carries a message of some size. Between two nodes it may be lost, repeated, delayed and overtaken.
func (w *world) send(from, to *node, message proto.Message, size int, receive func()) {
	if from == to {
		to.after(0, receive)
		return
	}
	kind := string(message.ProtoReflect().Descriptor().Name())
	w.traffic[kind] = traffic{w.traffic[kind].messages + 1, w.traffic[kind].bytes + size}
	if from.mute || to.deaf || w.chance(w.loss) {
		return
	}
	for again := true; again; again = w.chance(w.repeats) {
		wait := w.upTo(w.delay)
		if w.chance(w.stragglers) {
			wait = w.upTo(longestFault)
		}
		to.after(wait, receive)
	}
}
