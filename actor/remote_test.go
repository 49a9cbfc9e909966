package actor

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t testing.TB, name string) (*transport.Keys, *transport.Port, *pb.Member) {
	t.Helper()
	keys, err := transport.LoadKeys("a secret for this test", "", false)
	must(t, err)
	port, err := keys.Listen("127.0.0.1:0")
	must(t, err)
	t.Cleanup(port.Close)
	return keys, port, &pb.Member{Id: name, Name: name, Address: port.Addr().String(), WarehouseId: "w"}
}

// With the library's defaults, the first two requests crash the process and the third is lost in silence.
func TestRemotingSurvivesAndTakesLargeBursts(t *testing.T) {
	keys, port, self := listen(t, "a")
	s := NewSystem(slog.New(slog.DiscardHandler))
	must(t, s.Connect(self, keys, port.Listener(transport.Control)))
	defer s.Close()
	const burst = 64
	got := make(chan *pb.Document, burst)
	_, err := s.SpawnNamed(receiver(func(ctx Context) {
		if m, ok := ctx.Message().(*pb.Document); ok {
			got <- m
		}
	}), "sink")
	must(t, err)

	options := keys.DialOptions(transport.Control, func(string) string { return self.Address })
	conn, err := grpc.NewClient("passthrough:///node", append(options, grpc.WithTransportCredentials(credentials.NewTLS(keys.TLS())))...)
	must(t, err)
	defer conn.Close()
	peer := remote.NewRemotingClient(conn)
	if _, err := peer.ListProcesses(t.Context(), &remote.ListProcessesRequest{}); status.Code(err) != codes.Unimplemented {
		t.Errorf("ListProcesses gave %v", err)
	}

	body, err := proto.Marshal(&pb.Document{Text: make([]byte, 256<<10)})
	must(t, err)
	send := func(typeName string) remote.Remoting_ReceiveClient {
		batch := &remote.MessageBatch{TypeNames: []string{typeName}, Targets: []*PID{At(self, "sink")}}
		for range burst {
			batch.Envelopes = append(batch.Envelopes, &remote.MessageEnvelope{MessageData: body})
		}
		stream, err := peer.Receive(t.Context())
		must(t, err)
		must(t, stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: batch}}))
		return stream
	}
	if _, err := send("no.Such").Recv(); status.Code(err) != codes.Internal {
		t.Errorf("an unknown type gave %v", err)
	}
	send("reprise.v1.Document")
	for range burst {
		if m := <-got; len(m.Text) != 256<<10 {
			t.Fatalf("a message has %d bytes", len(m.Text))
		}
	}
}

func TestMembershipRefusals(t *testing.T) {
	start := func(name, warehouse string) (*Membership, error) {
		keys, port, self := listen(t, name)
		self.WarehouseId = warehouse
		m, err := StartMembership(self, keys, port, slog.New(slog.DiscardHandler), func(*pb.Member, bool) {})
		if err == nil {
			t.Cleanup(m.Leave)
		}
		return m, err
	}
	if _, err := start(strings.Repeat("long", 200), "w"); err == nil {
		t.Error("metadata that makes memberlist panic was accepted")
	}
	first, err := start("a", "w")
	must(t, err)
	for _, warehouse := range []string{"w", "another"} {
		m, err := start("in "+warehouse, warehouse)
		must(t, err)
		must(t, m.Join(first.self.Address))
		if (len(m.Members()) == 2) != (warehouse == "w") {
			t.Errorf("a node with the warehouse %s sees %v", warehouse, m.Members())
		}
	}
}
