package node

import (
	"context"

	"google.golang.org/grpc"

	"github.com/reprise-flow/reprise/internal/net/rpc"
	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// checkNamed fails for a request whose workflow does not state its name, as a cluster requires.
func checkNamed(request any) error {
	if r, ok := request.(interface{ GetDocument() *pb.Document }); ok {
		return workflow.CheckNamed(r.GetDocument())
	}
	if document, ok := request.(*pb.Document); ok {
		return workflow.CheckNamed(document)
	}
	return nil
}

// interceptClient wraps each unary call. It applies checkNamed, and turns the client service's errors into statuses
// that carry their Failure, so that the client gets the same kind of error.
func interceptClient(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if err := checkNamed(request); err != nil {
		return nil, rpc.Status(err)
	}
	response, err := handle(ctx, request)
	if _, ours := info.Server.(server); ours {
		err = rpc.Status(err)
	}
	return response, err
}

// server is the client service over gRPC.
type server struct {
	pb.UnsafeRepriseServer
	service
}

func (s server) Greet(_ context.Context, greeting *pb.Greeting) (*pb.Welcome, error) {
	return s.welcome(greeting)
}

func (s server) Check(ctx context.Context, request *pb.CheckRequest) (*pb.Checked, error) {
	return &pb.Checked{Change: pb.Clean(observe.Check(ctx, request, &s.hashes))}, nil
}

func (s server) Calls(ctx context.Context, request *pb.CallsRequest) (*pb.CallsReply, error) {
	return s.controllers.Calls(ctx, request)
}

func (s server) Read(request *pb.ReadRequest, stream pb.Reprise_ReadServer) error {
	if err := checkNamed(request); err != nil {
		return rpc.Status(err)
	}
	info, records, err := s.service.Read(stream.Context(), request)
	if err != nil {
		return rpc.Status(err)
	}
	defer records.Close()
	return rpc.Status(rpc.Send(stream, info, records))
}
