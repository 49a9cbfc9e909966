package delivery

import (
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/machine"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// TickEvery is how often Tick is to be called while Remote holds.
	TickEvery = 500 * time.Millisecond
	// silentTicks is how many ticks a remote host may let pass. Counting ticks, and not time, keeps a controller that
	// was itself held up from blaming others.
	silentTicks = 12
	// An order lists all of its members, so the time to send it to each of them grows with their square. For each
	// membersPerTick of them a host has one more tick to answer before the order is repeated, up to mostTicksToAnswer.
	membersPerTick, mostTicksToAnswer = 200, 3
)

// Tracker follows the exchanges with the fragments of one run. It is not safe for concurrent use.
type Tracker struct {
	self string
	send func(to *pb.Member, message proto.Message)
	// exchanges holds those that are open, in the order in which they began, among closed ones that have yet to be dropped.
	exchanges []*exchange
	open      map[fragmentID]*exchange
	// remote counts the open ones with other nodes.
	remote int
}

// fragmentID names one member's share of one start of a region.
type fragmentID struct {
	member  string
	attempt int32
}

// NewTracker returns a tracker for a controller on the member with the id self. Messages to that member are never lost.
func NewTracker(self string, send func(to *pb.Member, message proto.Message)) *Tracker {
	return &Tracker{self: self, send: send, open: map[fragmentID]*exchange{}}
}

// exchange is what has been sent to and heard from one fragment.
type exchange struct {
	member *pb.Member
	order  *pb.StartRegion
	// received counts the items of news that were passed on.
	received int64
	// leases counts those sent, and echoed is the number of the latest that the host has confirmed.
	leases, echoed int64
	// silence counts the ticks since the host confirmed a new lease. News alone would not show that it can still hear.
	silence int
	// heard says that the host has answered the order to start, and stopping that it has been told to stop.
	heard, stopping bool
	// closed says that the fragment has ended or been given up.
	closed bool
	// steering holds the orders that have not been obeyed.
	steering []*pb.Steer
}

// all yields the open exchanges. One may be closed meanwhile.
func (t *Tracker) all(yield func(*exchange) bool) {
	for _, x := range t.exchanges {
		if !x.closed && !yield(x) {
			return
		}
	}
}

func (t *Tracker) close(x *exchange) {
	x.closed = true
	delete(t.open, fragmentID{x.member.Id, x.order.Ref.Attempt})
	if x.member.Id != t.self {
		t.remote--
	}
}

// Start sends an order to each of its members. Those on other nodes also get the job, since they lack the plan.
func (t *Tracker) Start(order *pb.StartRegion, job *pb.Job) {
	t.exchanges = slices.Collect(t.all)
	shipped := &pb.StartRegion{
		Ref: order.Ref, Steps: order.Steps, BatchRows: order.BatchRows, Memory: order.Memory, Members: addressesOf(order.Members),
		Revision: order.Revision, Iteration: order.Iteration, Controller: order.Controller, Job: job,
	}
	for _, member := range order.Members {
		x := &exchange{member: member, order: shipped}
		if member.Id == t.self {
			x.order = order
		} else {
			t.remote++
		}
		t.open[fragmentID{member.Id, order.Ref.Attempt}] = x
		t.exchanges = append(t.exchanges, x)
		t.send(member, x.order)
	}
}

// addressesOf returns members with only what a fragment needs in order to reach them.
func addressesOf(members []*pb.Member) []*pb.Member {
	short := make([]*pb.Member, len(members))
	for i, m := range members {
		short[i] = &pb.Member{Id: m.Id, Name: m.Name, Address: m.Address}
	}
	return short
}

// Stop tells the fragments of one start of a region to stop.
func (t *Tracker) Stop(ref *pb.RegionRef) {
	for x := range t.all {
		if x.order.Ref.Attempt == ref.Attempt {
			t.stop(x)
		}
	}
}

// StopAll tells all fragments to stop.
func (t *Tracker) StopAll() {
	for x := range t.all {
		t.stop(x)
	}
}

func (t *Tracker) stop(x *exchange) {
	x.stopping = true
	t.send(x.member, &pb.StopRegion{Ref: x.order.Ref})
}

// Steer sends an order to the fragments of the region that it names.
func (t *Tracker) Steer(order *pb.Steer) {
	for x := range t.all {
		if x.order.Ref.Attempt == order.Ref.Attempt {
			x.steering = append(x.steering, order)
			t.send(x.member, order)
		}
	}
}

// Remote reports whether any fragment is on another node, so that ticks are needed.
func (t *Tracker) Remote() bool { return t.remote > 0 }

// Receive returns the events in some news that are next in order. What follows a gap is dropped, and will come again.
func (t *Tracker) Receive(news *pb.RegionNews) (events []machine.Event) {
	x := t.open[fragmentID{news.Member, news.Ref.GetAttempt()}]
	if x == nil {
		return nil
	}
	if !x.heard || news.Lease > x.echoed {
		x.heard = true
		x.echoed = news.Lease
		x.silence = 0
	}
	for n, item := range news.Items {
		if news.First+int64(n) != x.received {
			continue
		}
		x.received++
		switch e := item.Event.(type) {
		case *pb.NewsItem_Progress:
			events = append(events, machine.Progress{StepProgress: e.Progress})
		case *pb.NewsItem_Written:
			events = append(events, machine.PortWritten{PortWritten: e.Written})
		case *pb.NewsItem_Failed:
			events = append(events, machine.FragmentFailed{RegionFailed: e.Failed})
		case *pb.NewsItem_Printed:
			events = append(events, machine.Printed{Printed: e.Printed})
		case *pb.NewsItem_Steered:
			x.steering = slices.DeleteFunc(x.steering, func(order *pb.Steer) bool { return order.Number <= e.Steered.Number })
			events = append(events, machine.Steered{Steered: e.Steered})
		case *pb.NewsItem_Changed:
			events = append(events, machine.Changed{Changed: e.Changed})
		case *pb.NewsItem_Ended:
			t.close(x)
			t.renew(x)
			return append(events, machine.FragmentEnded{RegionEnded: e.Ended})
		}
	}
	return events
}

// renew sends a remote host a new lease, which also acknowledges its news.
func (t *Tracker) renew(x *exchange) {
	if x.member.Id != t.self {
		x.leases++
		t.send(x.member, &pb.Lease{Ref: x.order.Ref, Received: x.received, Number: x.leases})
	}
}

// Left gives up on a member at once. It may be back before the next tick, and be no more reachable for that.
func (t *Tracker) Left(id string) (lost []machine.FragmentLost) {
	for x := range t.all {
		if x.member.Id == id {
			lost = append(lost, t.giveUp(x, "left the cluster"))
		}
	}
	return lost
}

func (t *Tracker) giveUp(x *exchange, cause string) machine.FragmentLost {
	t.close(x)
	t.send(x.member, &pb.StopRegion{Ref: x.order.Ref}) // in case it can hear; else its lease runs out
	return machine.FragmentLost{Ref: x.order.Ref, Member: x.member, Cause: fmt.Sprintf("node %s %s", x.member.Name, cause)}
}

// Tick repeats what remote hosts may have missed, and gives up on those that are silent or no longer members.
func (t *Tracker) Tick(members []*pb.Member) (lost []machine.FragmentLost) {
	live := make(map[string]bool, len(members))
	for _, m := range members {
		live[m.Id] = true
	}
	for x := range t.all {
		if x.member.Id == t.self {
			continue
		}
		x.silence++
		switch {
		case !live[x.member.Id]:
			lost = append(lost, t.giveUp(x, "left the cluster"))
		case x.silence > silentTicks:
			lost = append(lost, t.giveUp(x, "stopped answering"))
		default:
			t.repeat(x)
		}
	}
	return lost
}

// repeat sends a remote host the orders that it has not answered, and a new lease.
func (t *Tracker) repeat(x *exchange) {
	ticksToAnswer := min(1+len(x.order.Members)/membersPerTick, mostTicksToAnswer)
	if x.stopping {
		t.stop(x)
	} else if !x.heard && x.silence%ticksToAnswer == 0 {
		t.send(x.member, x.order)
	}
	for _, order := range x.steering {
		t.send(x.member, order)
	}
	t.renew(x)
}
