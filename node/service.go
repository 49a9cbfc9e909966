package node

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/client"
	control "github.com/reprise-flow/reprise/controller/service"
	pb "github.com/reprise-flow/reprise/proto"
)

// A request about a run whose controller cannot be reached is repeated every takeoverPoll, until another node has taken the run
// over or takeoverWait has passed.
const (
	takeoverWait = 30 * time.Second
	takeoverPoll = 100 * time.Millisecond
)

// service is a node's client.Service. It forwards the calls that another node must answer.
type service struct{ *Node }

// controlling returns the service of this node's controllers or, if it has none, of the oldest member that has.
func (s service) controlling() (client.Service, error) {
	if s.controllers != nil {
		return local{s.controllers, s}, nil
	}
	for _, m := range s.member.membership.Members() {
		if m.Controls {
			return s.member.remote(m.Address)
		}
	}
	return nil, pb.Unavailablef("the node that controls this cluster's runs is down; start it again")
}

// forward calls a method on the controlling service. If that says that the run has its controller on another node, it
// calls the method there.
func forward[In, Out any](ctx context.Context, s service, method func(client.Service, context.Context, In) (Out, error), in In) (out Out, err error) {
	to, err := s.controlling()
	if err != nil {
		return out, err
	}
	out, err = method(to, ctx, in)
	elsewhere, ok := errors.AsType[control.Elsewhere](err)
	if !ok {
		return out, err
	}
	if s.member == nil || elsewhere.Controller.Address == s.self.Address {
		return out, pb.Invalidf("%v", err)
	}
	if to, err = s.member.remote(elsewhere.Controller.Address); err != nil {
		return out, err
	}
	return method(to, ctx, in)
}

// forwardToRun is forward for a request about a run, which may be passing to another node. It must be safe to repeat.
func forwardToRun[In, Out any](ctx context.Context, s service, method func(client.Service, context.Context, In) (Out, error), in In) (Out, error) {
	mayMove := s.runsMayMove()
	var deadline time.Time
	for {
		out, err := forward(ctx, s, method, in)
		failure, _ := errors.AsType[*pb.Failure](err)
		if !mayMove || failure.GetKind() != pb.FailureKind_FAILURE_KIND_UNAVAILABLE {
			return out, err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(takeoverWait)
		}
		if time.Now().After(deadline) {
			return out, err
		}
		select {
		case <-time.After(takeoverPoll):
		case <-ctx.Done():
			return out, ctx.Err()
		}
	}
}

// runsMayMove reports whether the cluster's nodes take over each other's runs. A node without a catalog tells that from there
// being several with one.
func (s service) runsMayMove() bool {
	if s.controllers != nil {
		return s.controllers.Shared()
	}
	members := s.member.membership.Members()
	first := slices.IndexFunc(members, (*pb.Member).GetControls)
	return first >= 0 && slices.ContainsFunc(members[first+1:], (*pb.Member).GetControls)
}

func (s service) Plan(ctx context.Context, in *pb.RunRequest) (*pb.Report, error) {
	return forward(ctx, s, client.Service.Plan, in)
}

func (s service) Submit(ctx context.Context, in *pb.RunRequest) (*pb.Report, error) {
	return forward(ctx, s, client.Service.Submit, in)
}

func (s service) Follow(ctx context.Context, in *pb.FollowRequest) (*pb.Report, error) {
	return forwardToRun(ctx, s, client.Service.Follow, in)
}

func (s service) Cancel(ctx context.Context, in *pb.RunName) (*pb.Nothing, error) {
	return forwardToRun(ctx, s, client.Service.Cancel, in)
}

func (s service) Pause(ctx context.Context, in *pb.RunName) (*pb.Report, error) {
	return forwardToRun(ctx, s, client.Service.Pause, in)
}

func (s service) Resume(ctx context.Context, in *pb.RunName) (*pb.Report, error) {
	return forwardToRun(ctx, s, client.Service.Resume, in)
}

func (s service) Update(ctx context.Context, in *pb.UpdateRequest) (*pb.Updated, error) {
	return forwardToRun(ctx, s, client.Service.Update, in)
}

func (s service) Runs(ctx context.Context, in *pb.RunsRequest) (*pb.RunList, error) {
	return forward(ctx, s, client.Service.Runs, in)
}

func (s service) Saved(ctx context.Context, in *pb.RunRequest) (*pb.SavedList, error) {
	return forward(ctx, s, client.Service.Saved, in)
}

func (s service) Evict(ctx context.Context, in *pb.EvictRequest) (*pb.SavedList, error) {
	return forward(ctx, s, client.Service.Evict, in)
}

func (s service) Verify(ctx context.Context, in *pb.Document) (*pb.SavedList, error) {
	return forward(ctx, s, client.Service.Verify, in)
}

func (s service) Trim(ctx context.Context, in *pb.TrimRequest) (*pb.Trimmed, error) {
	return forward(ctx, s, client.Service.Trim, in)
}

func (s service) Release(ctx context.Context, in *pb.ReleaseRequest) (*pb.Nothing, error) {
	return forward(ctx, s, client.Service.Release, in)
}

func (s service) Nodes(context.Context, *pb.Nothing) (*pb.NodeList, error) {
	return &pb.NodeList{Nodes: cluster(s).Members()}, nil
}

func (s service) Read(ctx context.Context, in *pb.ReadRequest) (*pb.ResultInfo, client.Records, error) {
	to, err := s.controlling()
	if err != nil {
		return nil, nil, err
	}
	return to.Read(ctx, in)
}

// local is the client.Service of the node's own controllers.
type local struct {
	*control.Service
	node service
}

func (l local) Nodes(ctx context.Context, in *pb.Nothing) (*pb.NodeList, error) {
	return l.node.Nodes(ctx, in)
}

func (l local) Read(ctx context.Context, request *pb.ReadRequest) (*pb.ResultInfo, client.Records, error) {
	info, result, err := l.Service.Read(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	return info, &records{
		result: result, warehouse: l.Warehouse, schema: result.Schema.Arrow(),
		skip: max(request.Offset, 0), left: cmp.Or(max(request.Limit, 0), result.Rows),
	}, nil
}
