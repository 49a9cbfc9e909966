package transport

import (
	"context"
	"log/slog"
	"math"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

const (
	// pingAfter is how long a connection is idle before a keepalive ping, and is the least that gRPC allows a client.
	// Together with pingWait, it bounds how long a frozen peer can hold up a call.
	pingAfter = 10 * time.Second
	pingWait  = 5 * time.Second
	// window is the size of each stream's flow-control window. It is large because credit already limits the batches in
	// flight, and this should not slow them too.
	window = 4 << 20
)

// DialOptions make gRPC reach one of a node's services. The function address turns gRPC's target into the node's.
// The connection that gRPC gets is already secured, so gRPC itself adds nothing.
func (k *Keys) DialOptions(protocol string, address func(target string) string) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithContextDialer(func(ctx context.Context, target string) (net.Conn, error) {
			return k.Dial(ctx, address(target), protocol)
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithAuthority(ServerName),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingWait}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 500 * time.Millisecond},
			MinConnectTimeout: ConnectTimeout,
		}),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
}

// Connect returns a gRPC connection to one of a node's services. It is made when it is first used. Further options replace
// the usual ones.
func (k *Keys) Connect(address, protocol string, more ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+ServerName, append(k.DialOptions(protocol, func(string) string { return address }), more...)...)
}

// ServerOptions make a server refuse messages larger than maxMessage, notice frozen peers, and survive a handler's
// panic.
func ServerOptions(maxMessage int, log *slog.Logger) []grpc.ServerOption {
	survive := func(method string, err *error) {
		if cause := recover(); cause != nil {
			log.Error("a request made its handler panic", "method", method, "cause", cause)
			*err = status.Error(codes.Internal, "the node could not handle the request")
		}
	}
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(maxMessage), grpc.InitialWindowSize(window), grpc.InitialConnWindowSize(window),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingAfter, Timeout: pingWait}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingWait, PermitWithoutStream: true}),
		grpc.ChainUnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (_ any, err error) {
			defer survive(info.FullMethod, &err)
			return handle(ctx, request)
		}),
		grpc.ChainStreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
			defer survive(info.FullMethod, &err)
			return handle(server, stream)
		}),
	}
}
