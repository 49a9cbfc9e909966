package node

import (
	"context"
	"fmt"

	"github.com/reprise-flow/reprise/internal/files/errand"
	pb "github.com/reprise-flow/reprise/proto"
)

// Others returns a way to give errands to each of the other members.
func (c cluster) Others() (others []errand.Node) {
	for _, m := range c.Members() {
		if m.Id == c.self.Id || m.Draining {
			continue
		}
		others = append(others, func(ctx context.Context, kind string, task []byte) ([]byte, error) {
			remote, err := c.member.remote(m.Address)
			if err != nil {
				return nil, err
			}
			reply, err := remote.RunErrand(ctx, &pb.Errand{Kind: kind, Task: task})
			return reply.GetResult(), err
		})
	}
	return others
}

func (s server) RunErrand(ctx context.Context, request *pb.Errand) (*pb.ErrandResult, error) {
	for _, kind := range s.errands {
		if result, ok, err := kind.Serve(ctx, request.Kind, request.Task); ok {
			return &pb.ErrandResult{Result: result}, err
		}
	}
	return nil, fmt.Errorf("this node runs no errands of the kind %q", request.Kind)
}
