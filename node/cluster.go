package node

import (
	"context"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/net/rpc"
	pb "github.com/reprise-flow/reprise/proto"
)

// cluster is a node as its controllers see it.
type cluster struct{ *Node }

func (c cluster) Self() *pb.Member { return c.self }

func (c cluster) Members() []*pb.Member {
	if c.member == nil {
		return []*pb.Member{c.self}
	}
	return c.member.membership.Members()
}

func (c cluster) Host(m *pb.Member) *actor.PID {
	if m.Id == c.self.Id {
		return c.host
	}
	return actor.At(m, hostName)
}

// Answers reports whether a member is still at its address. An embedded node has no secret to ask with, and so assumes
// that it is.
func (c cluster) Answers(ctx context.Context, m *pb.Member) bool {
	if c.member == nil {
		return true
	}
	if m.Address == c.self.Address {
		return m.Id == c.self.Id
	}
	welcome, _ := c.probe(ctx, m)
	return welcome.GetMember().GetId() == m.Id || ctx.Err() != nil
}

func (c cluster) Operators(ctx context.Context, m *pb.Member) (map[string]string, error) {
	welcome, err := c.probe(ctx, m)
	return welcome.GetOperators(), err
}

// Check asks a member whether what users' code read has changed there. It has no time limit other than the member's
// leaving, since there may be large files to hash.
func (c cluster) Check(ctx context.Context, m *pb.Member, request *pb.CheckRequest) (*pb.Checked, error) {
	remote, err := c.member.remote(m.Address)
	if err != nil {
		return nil, err
	}
	return remote.Check(ctx, request)
}

// probe asks the node at a member's address who it is.
func (c cluster) probe(ctx context.Context, m *pb.Member) (*pb.Welcome, error) {
	peer, err := rpc.Connect(c.member.keys, m.Address)
	if err != nil {
		return nil, err
	}
	defer peer.Close()
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	return peer.Greet(ctx, &pb.Greeting{})
}

// desk passes a request about calls to the node that controls its run.
func (n *Node) desk(ctx context.Context, controller *pb.Member, request *pb.CallsRequest) (*pb.CallsReply, error) {
	if controller.GetId() == n.self.Id {
		return n.controllers.Calls(ctx, request)
	}
	remote, err := n.member.remote(controller.GetAddress())
	if err != nil {
		return nil, err
	}
	return remote.Calls(ctx, request)
}
