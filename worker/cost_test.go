//go:build unix

package worker

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/flight"
	"google.golang.org/grpc"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/net/transport"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file measures a fragment's costs for the model in docs/scaling.md.

func orStop(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkLayout lays out a link from all workers to all workers, on one of some nodes with 8 cores each.
func BenchmarkLayout(b *testing.B) {
	store, err := warehouse.Open(b.Context(), b.TempDir(), nil)
	orStop(b, err)
	config := Config{Warehouse: store, Relief: func(string, bool) (none disk.Relief) { return none }}
	step := &plan.Step{Links: []int{0}}
	step.Inputs = ops.In()
	for _, nodes := range []int{10, 100, 1000} {
		task := &pb.StepTask{Inputs: []*pb.InputTask{{Partitioning: pb.Partitioning_PARTITIONING_HASH}}}
		for i := range min(8*nodes, 1024) {
			task.Places = append(task.Places, int32(i%nodes))
		}
		peers := make([]*peer, nodes)
		for i := range nodes - 1 {
			peers[i] = &peer{}
		}
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			b.ReportAllocs()
			testkit.MeasureCPU(b, 1, "link", func() {
				f := &fragment{Config: config, order: &pb.StartRegion{Ref: &pb.RegionRef{}}, peers: peers, budget: spill.NewBudget(1 << 30)}
				f.channels = map[int32]channel{}
				from, to := &stage{step: step, task: task}, &stage{step: step, task: task}
				f.addWorkers(from, task.Places, 1)
				f.addWorkers(to, task.Places, 1)
				for _, w := range to.workers {
					w.inlets = []*inlet{{}}
				}
				f.connect(from, 0, to, 0)
			})
		})
	}
}

// silent is an actor that ignores its messages.
type silent struct{}

func (silent) Receive(actor.Context) {}

// BenchmarkStream measures both ends of a stream between two fragments that carries no rows.
func BenchmarkStream(b *testing.B) {
	keys, err := transport.LoadKeys("a secret for this test", "", false)
	orStop(b, err)
	port, err := keys.Listen("127.0.0.1:0")
	orStop(b, err)
	defer port.Close()
	log := slog.New(slog.DiscardHandler)
	system := actor.NewSystem(log)
	defer system.Close()
	exchange := NewExchange(keys)
	defer exchange.Close()
	server := grpc.NewServer(transport.ServerOptions(math.MaxInt32, log)...)
	flight.RegisterFlightServiceServer(server, exchange)
	go func() { _ = server.Serve(port.Listener(transport.Data)) }()
	defer server.Stop()

	ref, member, sink := &pb.RegionRef{}, &pb.Member{Address: port.Addr().String()}, system.Spawn(silent{})
	exchange.open(&fragment{
		Config: Config{System: system}, order: &pb.StartRegion{Ref: ref}, context: b.Context(), self: sink,
		channels: map[int32]channel{0: {receiver: &worker{self: sink}}},
	})
	stream := func(frames int) {
		p := newPeer(member, ref)
		for range frames {
			p.post(&pb.EndOfStream{})
		}
		p.post(bye{})
		orStop(b, p.run(context.Background(), exchange))
	}
	b.Run("new connection", func(b *testing.B) {
		testkit.MeasureCPU(b, 1, "stream", func() {
			exchange.Close()
			stream(0)
		})
	})
	b.Run("kept connection", func(b *testing.B) { testkit.MeasureCPU(b, 1, "stream", func() { stream(0) }) })
	b.Run("frames", func(b *testing.B) { testkit.MeasureCPU(b, 1000, "frame", func() { stream(1000) }) })
	b.Run("memory", func(b *testing.B) {
		const count = 100
		inUse := func() float64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc + stats.StackInuse)
		}
		before := inUse()
		for i := range count {
			member.Id = fmt.Sprint(i) // each keeps a connection
			stream(0)
		}
		b.ReportMetric((inUse()-before)/count, "B/connection")
		exchange.Close()
	})
}
