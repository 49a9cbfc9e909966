package simtest

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/worker/outbox"
)

// host stands in for a node's host actor, around the real outboxes.
type host struct {
	*node
	// hosted is by attempt, and list has the same in the order in which they came.
	hosted  map[int32]*hosted
	list    []*hosted
	past    outbox.Past[int32]
	beating bool
}

// hosted is a node's share of one start of a region. Its fragment is nil once that has ended.
type hosted struct {
	ref      *pb.RegionRef
	outbox   *outbox.Outbox
	fragment *fragment
}

func (h *host) isRemote() bool { return h.node != h.world.nodes[0] }

func (h *host) receive(message proto.Message) {
	ref := message.(interface{ GetRef() *pb.RegionRef }).GetRef()
	r := h.hosted[ref.Attempt]
	switch m := message.(type) {
	case *pb.StartRegion:
		if r == nil && !h.past.Has(ref.Attempt) {
			h.start(h.admit(ref), m)
		}
	case *pb.StopRegion:
		if r == nil && h.isRemote() { // the order to start was lost
			h.ended(h.admit(ref))
		} else if r != nil && r.fragment != nil {
			r.fragment.stop()
		}
	case *pb.Steer:
		if r != nil && r.outbox.Takes(m) {
			r.fragment.steer(m)
		}
	case *pb.Lease:
		if r != nil {
			r.outbox.Renew(m, h.world.clock())
		}
	}
}

func (h *host) admit(ref *pb.RegionRef) *hosted {
	r := &hosted{ref: ref, outbox: outbox.New(ref, h.Id, h.isRemote(), h.world.clock())}
	h.hosted[ref.Attempt] = r
	h.list = append(h.list, r)
	h.scheduleBeat()
	return r
}

func (h *host) start(r *hosted, order *pb.StartRegion) {
	r.fragment = &fragment{node: h.node, hosted: r, order: order, start: h.world.starts[order.Ref.Attempt]}
	h.report(r.outbox.Alive())
	r.fragment.begin()
}

func (h *host) ended(r *hosted) {
	r.fragment = nil
	h.report(r.outbox.End())
}

func (h *host) report(news *pb.RegionNews) {
	w := h.world
	w.send(h.node, w.nodes[0], news, proto.Size(news), func() { w.controller.receive(news) })
}

func (h *host) running() (fragments []*fragment) {
	for _, r := range h.list {
		if r.fragment != nil {
			fragments = append(fragments, r.fragment)
		}
	}
	return fragments
}

func (h *host) isIdle() bool {
	return !slices.ContainsFunc(h.list, func(r *hosted) bool { return r.fragment != nil || r.outbox.AwaitsLease(h.world.clock()) })
}

// controllerLeft is called when membership on this node has given up on the controller's.
func (h *host) controllerLeft() {
	for _, f := range h.running() {
		f.abandon()
	}
}

func (h *host) scheduleBeat() {
	if !h.beating && h.isRemote() && len(h.list) > 0 {
		h.beating = true
		h.after(outbox.BeatEvery, h.beat)
	}
}

func (h *host) beat() {
	h.list = slices.DeleteFunc(h.list, func(r *hosted) bool {
		duty := r.outbox.Beat(h.world.clock())
		switch {
		case duty.Forget:
			delete(h.hosted, r.ref.Attempt)
			h.past.Add(r.ref.Attempt, h.world.clock())
		case duty.Abandon:
			r.fragment.abandon()
		case duty.Send != nil:
			h.report(duty.Send)
		}
		return duty.Forget
	})
	h.beating = false
	h.scheduleBeat()
}
