//go:build unix

package simtest

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/delivery"
	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file measures the controller's costs for the model in docs/scaling.md.

// bench is a controller that has started the first region on nodes with 8 cores each. It encodes what it sends.
type bench struct {
	members []*pb.Member
	machine *machine.Machine
	tracker *delivery.Tracker
	order   *pb.StartRegion
	sent    int
}

func startBench(compiled *plan.Plan, members []*pb.Member) *bench {
	c := &bench{members: members}
	c.tracker = delivery.NewTracker(members[0].Id, func(_ *pb.Member, message proto.Message) {
		encoded, _ := proto.Marshal(message)
		c.sent += len(encoded)
	})
	c.machine, _ = machine.New(machine.Config{Run: "run", Self: members[0]})
	c.machine.Handle(machine.MembersChanged{Members: members})
	c.machine.Handle(machine.Admitted{})
	for _, effect := range c.machine.Handle(machine.Planned{Blueprint: newPlanner(compiled)(nil)}) {
		if e, ok := effect.(machine.StartRegion); ok {
			c.order = e.Order
			c.tracker.Start(e.Order, e.Job)
		}
	}
	return c
}

func BenchmarkController(b *testing.B) {
	compiled := compile(b, joinAndSum)
	for _, nodes := range []int{10, 100, 1000} {
		var members []*pb.Member
		for i := range nodes {
			members = append(members, memberNumber(i, 8))
		}
		b.Run(fmt.Sprint("start/", nodes), func(b *testing.B) {
			testkit.MeasureCPU(b, 1, "region", func() { startBench(compiled, members) })
			b.ReportMetric(float64(startBench(compiled, members).sent), "sent-B/region")
		})
		b.Run(fmt.Sprint("news/", nodes), func(b *testing.B) {
			c := startBench(compiled, members)
			progress := &pb.StepProgress{Ref: c.order.Ref, Step: c.order.Steps[0].Step, Rows: []int64{1}, Bytes: []int64{1}}
			news := &pb.RegionNews{Ref: c.order.Ref, Items: []*pb.NewsItem{{Event: &pb.NewsItem_Progress{Progress: progress}}}}
			testkit.MeasureCPU(b, len(c.order.Members), "item", func() {
				for _, m := range c.order.Members {
					news.Member = m.Id
					c.machine.Handle(c.tracker.Receive(news)[0])
				}
				news.First++
			})
		})
		b.Run(fmt.Sprint("tick/", nodes), func(b *testing.B) {
			c := startBench(compiled, members)
			news := &pb.RegionNews{Ref: c.order.Ref}
			testkit.MeasureCPU(b, 1, "tick", func() {
				news.Lease++
				for _, m := range c.order.Members {
					news.Member = m.Id
					c.tracker.Receive(news)
				}
				if lost := c.tracker.Tick(members); lost != nil {
					b.Fatal(lost)
				}
			})
		})
	}
}
