package rpc

import (
	"context"

	"google.golang.org/grpc/health/grpc_health_v1"

	pb "github.com/reprise-flow/reprise/proto"
)

// Ready returns an error unless the node's gRPC health service says that it is serving.
func (r *Remote) Ready(ctx context.Context) error {
	answer, err := call(ctx, r, grpc_health_v1.NewHealthClient(r.conn).Check, &grpc_health_v1.HealthCheckRequest{})
	if err == nil && answer.Status != grpc_health_v1.HealthCheckResponse_SERVING {
		return pb.Unavailablef("the node at %s is shutting down", r.address)
	}
	return err
}
