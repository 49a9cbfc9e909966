package actor

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"

	protoactor "github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
)

// Proto.Actor packs up to controlBatch messages into one, and loses them all in silence if that is too large.
const (
	controlBatch      = 8
	maxControlMessage = 1 << 30
)

// addressOf returns a member's address for actors. It differs for each start of a node, so that nothing meant for an
// earlier start reaches a later one.
func addressOf(m *pb.Member) string { return m.Address + "/" + m.Id }

// At returns the address of a named actor on a member.
func At(m *pb.Member, name string) *PID { return protoactor.NewPID(addressOf(m), name) }

// Connect lets the system's actors exchange protobuf messages with other members'. It must come before any is spawned.
// Such messages can be lost, repeated or reordered.
//
// The library insists on a listener of its own. It gets one on loopback, which demands the secret too, and the control
// connections that arrive at the node's port are passed on to it.
func (s *System) Connect(self *pb.Member, keys *transport.Keys, control net.Listener) error {
	secured := credentials.NewTLS(keys.TLS())
	refuse := func(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
		return nil, status.Error(codes.Unimplemented, "only messages are accepted") // the library's own handlers panic
	}
	server := append(transport.ServerOptions(maxControlMessage, s.log), grpc.Creds(secured), grpc.ChainUnaryInterceptor(refuse))
	dial := keys.DialOptions(transport.Control, func(target string) string { return target[:strings.LastIndexByte(target, '/')] })

	dial = append(dial, grpc.WithTransportCredentials(secured), grpc.WithChainStreamInterceptor(quietClose))

	var err error
	for range 5 {
		var inner *net.TCPAddr
		if inner, err = freeLoopbackPort(); err != nil {
			return err
		}
		config := remote.Configure(inner.IP.String(), inner.Port,
			remote.WithAdvertisedHost(addressOf(self)), remote.WithEndpointWriterBatchSize(controlBatch),
			remote.WithServerOptions(server...), remote.WithDialOptions(dial...))
		// The queue grows as it must. By default it takes 16 MB for each peer, which every collection would scan.
		config.EndpointWriterQueueSize = 64
		config.MaxRetryCount = 1 // senders repeat what matters
		if err = s.startRemote(config); err == nil {
			go relay(control, inner.String())
			return nil
		}
	}
	return err
}

// quietClose makes a stream that this side has closed end without an error. The library would take the error to mean
// that its current connection to that member is lost, and close that. This would cause the same error again, without
// end.
func quietClose(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	if err != nil {
		return nil, err
	}
	return quietStream{stream}, nil
}

type quietStream struct{ grpc.ClientStream }

func (s quietStream) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	if status.Code(err) == codes.Canceled {
		return io.EOF
	}
	return err
}

func freeLoopbackPort() (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

// startRemote turns the library's panic over a port that was taken meanwhile into an error.
func (s *System) startRemote(config *remote.Config) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("starting actor remoting: %v", cause)
		}
	}()
	r := remote.NewRemote(s.system, config)
	r.Start()
	s.remote = r
	return nil
}

// relay passes each connection that a listener accepts on to a TCP address.
func relay(from net.Listener, to string) {
	for {
		outer, err := from.Accept()
		if err != nil {
			return
		}
		go func() {
			defer outer.Close()
			inner, err := net.Dial("tcp", to)
			if err != nil {
				return
			}
			go func() {
				_, _ = io.Copy(inner, outer)
				_ = inner.Close()
			}()
			_, _ = io.Copy(outer, inner)
		}()
	}
}

// Disconnect drops the connection to a member, and what is queued for it. The next message makes a new one.
func (s *System) Disconnect(m *pb.Member) {
	s.system.EventStream.Publish(&remote.EndpointTerminatedEvent{Address: addressOf(m)})
}
