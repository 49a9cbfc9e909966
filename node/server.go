package node

import (
	"context"

	"google.golang.org/grpc"

	"github.com/reprise-flow/reprise/internal/rpc"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// keepKinds gives the errors of the client service their Failure.
func keepKinds(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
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

func (s server) Greet(ctx context.Context, greeting *pb.Greeting) (*pb.Welcome, error) {
	return s.welcome(ctx, greeting)
}

func (s server) Plan(ctx context.Context, request *pb.RunRequest) (*pb.Report, error) {
	if err := workflow.CheckNamed(request.Document); err != nil {
		return nil, err
	}
	return s.service.Plan(ctx, request)
}

func (s server) Submit(ctx context.Context, request *pb.RunRequest) (*pb.Report, error) {
	if err := workflow.CheckNamed(request.Document); err != nil {
		return nil, err
	}
	return s.service.Submit(ctx, request)
}

func (s server) Evict(ctx context.Context, request *pb.EvictRequest) (*pb.SavedList, error) {
	if err := workflow.CheckNamed(request.Document); err != nil {
		return nil, err
	}
	return s.service.Evict(ctx, request)
}

func (s server) Read(request *pb.ReadRequest, stream pb.Reprise_ReadServer) error {
	info, records, err := s.service.Read(stream.Context(), request)
	if err != nil {
		return rpc.Status(err)
	}
	defer records.Close()
	return rpc.Status(rpc.Send(stream, info, records))
}
