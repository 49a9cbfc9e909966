//go:build unix

package actor

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/reprise-flow/reprise/internal/net/transport"
	"github.com/reprise-flow/reprise/internal/testkit"
	pb "github.com/reprise-flow/reprise/proto"
)

// BenchmarkControlMessage measures both ends of a message between two nodes, for the model in docs/scaling.md. Each is sent
// alone, as in a cluster whose nodes each say little.
func BenchmarkControlMessage(b *testing.B) {
	connect := func(name string) (*System, *pb.Member) {
		keys, port, self := listen(b, name)
		s := NewSystem(slog.New(slog.DiscardHandler))
		must(b, s.Connect(self, keys, port.Listener(transport.Control)))
		b.Cleanup(s.Close)
		return s, self
	}
	from, _ := connect("a")
	to, member := connect("b")
	got := make(chan struct{})
	_, err := to.SpawnNamed(receiver(func(ctx Context) {
		if _, ok := ctx.Message().(*pb.Document); ok {
			got <- struct{}{}
		}
	}), "sink")
	must(b, err)
	for _, size := range []int{100, 64 << 10} {
		message := &pb.Document{Text: make([]byte, size)}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			testkit.MeasureCPU(b, 1, "message", func() {
				from.Send(At(member, "sink"), message)
				<-got
			})
		})
	}
}
