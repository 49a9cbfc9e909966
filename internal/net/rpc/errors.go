package rpc

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/reprise-flow/reprise/internal/lazy"
	pb "github.com/reprise-flow/reprise/proto"
)

var codesOfKinds = map[pb.FailureKind]codes.Code{
	pb.FailureKind_FAILURE_KIND_INVALID:     codes.InvalidArgument,
	pb.FailureKind_FAILURE_KIND_FAILED:      codes.Aborted,
	pb.FailureKind_FAILURE_KIND_NOT_STORED:  codes.NotFound,
	pb.FailureKind_FAILURE_KIND_UNAVAILABLE: codes.Unavailable,
}

// Status returns an error as a gRPC status with its Failure in the details.
func Status(err error) error {
	if err == nil {
		return nil
	}
	failure := pb.FailureOf(err)
	s, unfit := status.New(max(codesOfKinds[failure.Kind], codes.Unknown), failure.Kind.String()).WithDetails(failure)
	if unfit != nil {
		return status.Error(codes.Internal, unfit.Error())
	}
	return s.Err()
}

// dialing is gRPC's wrapping of an error from making a connection.
var dialing = lazy.Regexp(`^.*transport: Error while dialing: (.*?)"?$`)

// failure is the inverse of Status.
func (r *Remote) failure(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	s := status.Convert(err)
	for _, detail := range s.Details() {
		if failure, ok := detail.(*pb.Failure); ok {
			return failure
		}
	}
	switch s.Code() {
	case codes.Unavailable, codes.Canceled:
		return pb.Unavailablef("cannot reach the node at %s: %s", r.address, dialing().ReplaceAllString(s.Message(), "$1"))
	case codes.ResourceExhausted:
		return pb.Invalidf("the request is too large for the node at %s: %s", r.address, s.Message())
	}
	return pb.FailureOf(err)
}
