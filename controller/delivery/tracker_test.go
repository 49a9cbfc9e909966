package delivery

import (
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/machine"
	pb "github.com/reprise-flow/reprise/proto"
)

var here, there = &pb.Member{Id: "here", Name: "here"}, &pb.Member{Id: "there", Name: "there"}

// started returns a tracker that has started a region on both members, and collects what it sends to the remote one.
func started(sent *[]proto.Message) (*Tracker, *pb.RegionRef) {
	c := NewTracker(here.Id, func(to *pb.Member, m proto.Message) {
		if to == there {
			*sent = append(*sent, m)
		}
	})
	ref := &pb.RegionRef{Attempt: 3}
	c.Start(&pb.StartRegion{Ref: ref, Members: []*pb.Member{here, there}}, &pb.Job{})
	return c, ref
}

func TestNewsArrivesOnceAndInOrder(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		c, ref := started(new([]proto.Message))
		var items []*pb.NewsItem
		var want, got []machine.Event
		for range 8 {
			progress := &pb.StepProgress{}
			items = append(items, &pb.NewsItem{Event: &pb.NewsItem_Progress{Progress: progress}})
			want = append(want, machine.Progress{StepProgress: progress})
		}
		ended := &pb.RegionEnded{}
		items = append(items, &pb.NewsItem{Event: &pb.NewsItem_Ended{Ended: ended}})
		want = append(want, machine.FragmentEnded{RegionEnded: ended})
		for range 20 {
			from := random.IntN(len(items))
			news := &pb.RegionNews{Ref: ref, Member: there.Id, First: int64(from), Items: items[from : from+random.IntN(len(items)-from+1)]}
			if random.IntN(4) == 0 {
				news.Ref, news.Items = &pb.RegionRef{Attempt: 2}, items[len(items)-1:]
			}
			got = append(got, c.Receive(news)...)
		}
		got = append(got, c.Receive(&pb.RegionNews{Ref: ref, Member: there.Id, Items: items})...)
		if !slices.Equal(got, want) || c.Remote() {
			t.Fatalf("seed %d: %d events, want %d", seed, len(got), len(want))
		}
	}
}

func TestOrdersAreRepeatedAndSilenceIsLoss(t *testing.T) {
	var sent []proto.Message
	c, ref := started(&sent)
	members := []*pb.Member{here, there}
	tick := func() any {
		sent = nil
		if lost := c.Tick(members); lost != nil {
			return lost[0]
		}
		return sent[0]
	}
	if order, ok := tick().(*pb.StartRegion); !ok || order.Job == nil {
		t.Error("an order without an answer was not repeated")
	}
	c.Receive(&pb.RegionNews{Ref: ref, Member: there.Id})
	for range 2 * silentTicks {
		c.Receive(&pb.RegionNews{Ref: ref, Member: there.Id, Lease: tick().(*pb.Lease).Number})
	}
	c.Stop(ref)
	for range silentTicks {
		c.Receive(&pb.RegionNews{Ref: ref, Member: there.Id}) // it speaks, but no longer hears
		if _, ok := tick().(*pb.StopRegion); !ok {
			t.Fatal("the order to stop was not repeated")
		}
	}
	if lost, _ := tick().(machine.FragmentLost); lost.Cause != "node there stopped answering" || len(c.open) != 1 {
		t.Errorf("got %+v", lost)
	}

	c, _ = started(&sent)
	if lost := c.Left(there.Id); len(lost) != 1 || c.Remote() {
		t.Errorf("got %+v", lost)
	}
	c, _ = started(&sent)
	members = members[:1]
	if lost, _ := tick().(machine.FragmentLost); lost.Cause != "node there left the cluster" {
		t.Errorf("got %+v", lost)
	}
}
