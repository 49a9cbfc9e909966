// Package outbox is a host's end of its exchange with a controller about one fragment. The other end is in
// controller/delivery.
//
// Messages between nodes may be lost, repeated or late. So an [Outbox] numbers the fragment's news and keeps it until it is
// acknowledged, picks out the orders that are next in turn, and tells when the lease has run out. It has no clock and does no
// I/O: its caller supplies the time, and sends the messages.
package outbox

import (
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// BeatEvery is how often Beat is to be called if the controller is on another node.
	BeatEvery = 500 * time.Millisecond
	// leaseTime is how long a fragment runs without hearing from a remote controller whose node is still a member.
	leaseTime = 15 * time.Second
)

// Outbox holds what a controller has yet to acknowledge of one fragment. It is not safe for concurrent use.
type Outbox struct {
	ref    *pb.RegionRef
	member string
	remote bool
	ended  bool
	// steered counts the Steer orders that have been taken.
	steered int64
	// renewed is when the controller's last Lease came, and lease is the highest number that one has had.
	renewed time.Time
	lease   int64
	// acknowledged counts the items of news that the controller has received. The rest are in unacknowledged.
	acknowledged   int64
	unacknowledged []*pb.NewsItem
	// toldByLastBeat counts the items that had been told at the last call of Beat.
	toldByLastBeat int64
}

// New returns the outbox of a member's fragment. Unless the controller is remote, no message is lost and none is kept.
func New(ref *pb.RegionRef, member string, remote bool, now time.Time) *Outbox {
	return &Outbox{ref: ref, member: member, remote: remote, renewed: now}
}

func (o *Outbox) told() int64 { return o.acknowledged + int64(len(o.unacknowledged)) }

func (o *Outbox) message(first int64, items ...*pb.NewsItem) *pb.RegionNews {
	return &pb.RegionNews{Ref: o.ref, Member: o.member, Lease: o.lease, First: first, Items: items}
}

// Alive returns a message without news. It shows the controller that its order has come.
func (o *Outbox) Alive() *pb.RegionNews { return o.message(o.told()) }

// Tell returns the message for a new item.
func (o *Outbox) Tell(item *pb.NewsItem) *pb.RegionNews {
	news := o.message(o.told(), item)
	if o.remote {
		o.unacknowledged = append(o.unacknowledged, item)
	} else {
		o.acknowledged++
	}
	return news
}

// End returns the message for the last item, which says that the fragment has ended.
func (o *Outbox) End() *pb.RegionNews {
	o.ended = true
	return o.Tell(&pb.NewsItem{Event: &pb.NewsItem_Ended{Ended: &pb.RegionEnded{Ref: o.ref, Member: o.member}}})
}

// Takes reports whether an order is to be passed on to the fragment, and counts it if so. The controller repeats an order that
// comes too early, and learns from the fragment's end of one that comes too late.
func (o *Outbox) Takes(order *pb.Steer) bool {
	if o.ended || order.Number != o.steered+1 {
		return false
	}
	o.steered = order.Number
	return true
}

// Renew takes a lease, and drops the news that it acknowledges.
func (o *Outbox) Renew(lease *pb.Lease, now time.Time) {
	done := min(max(lease.Received-o.acknowledged, 0), int64(len(o.unacknowledged)))
	o.lease = max(o.lease, lease.Number)
	o.renewed = now
	o.acknowledged += done
	o.unacknowledged = o.unacknowledged[done:]
}

// AwaitsLease reports whether a controller that still answers has yet to acknowledge some news.
func (o *Outbox) AwaitsLease(now time.Time) bool {
	return len(o.unacknowledged) > 0 && now.Sub(o.renewed) < 4*BeatEvery
}

// Duty is what a host must do at a beat. At most one field is set.
type Duty struct {
	// Send shows that the host is alive, and repeats the news that seems lost.
	Send *pb.RegionNews
	// Abandon says that the lease has run out, so the fragment must stop.
	Abandon bool
	// Forget says that the fragment has also ended. All that is left of it then belongs in the host's Past.
	Forget bool
}

// Beat returns what is due.
func (o *Outbox) Beat(now time.Time) Duty {
	// A controller acknowledges about once a beat, so only an item from before the last beat is overdue.
	overdue := o.acknowledged < o.toldByLastBeat
	o.toldByLastBeat = o.told()
	switch {
	case now.Sub(o.renewed) > leaseTime:
		return Duty{Abandon: !o.ended, Forget: o.ended}
	case overdue:
		return Duty{Send: o.message(o.acknowledged, o.unacknowledged...)}
	case !o.ended || len(o.unacknowledged) > 0:
		return Duty{Send: o.Alive()}
	}
	return Duty{}
}
