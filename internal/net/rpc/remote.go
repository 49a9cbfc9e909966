package rpc

import (
	"context"
	"net"

	"google.golang.org/grpc"

	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
)

// Protocol changes whenever two versions can no longer work together.
const Protocol = 1

// Remote is the client service of a node at some address.
type Remote struct {
	address   string
	addresses *addresses
	conn      *grpc.ClientConn
	stub      pb.RepriseClient
}

// Connect returns a node's service. The connection is made when it is first used, and again after a break.
func Connect(keys *transport.Keys, address string) (*Remote, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, pb.Invalidf("%q is not a node's address, which is HOST:PORT", address)
	}
	known := &addresses{keys: keys, list: []string{address}}
	conn, err := keys.Connect(address, transport.Clients, grpc.WithContextDialer(known.dial))
	return &Remote{address, known, conn, pb.NewRepriseClient(conn)}, err
}

// Close releases the connection.
func (r *Remote) Close() error { return r.conn.Close() }

func call[In, Out any](ctx context.Context, r *Remote, method func(context.Context, In, ...grpc.CallOption) (Out, error), in In) (Out, error) {
	out, err := method(ctx, in)
	return out, r.failure(ctx, err)
}

// Greet asks who the node is, and refuses one of another protocol.
func (r *Remote) Greet(ctx context.Context, in *pb.Greeting) (*pb.Welcome, error) {
	welcome, err := call(ctx, r, r.stub.Greet, in)
	if err == nil && welcome.Protocol != Protocol {
		return nil, pb.Invalidf("the node at %s runs another version of Reprise", r.address)
	}
	return welcome, err
}

// Check asks whether some observations still hold on the node.
func (r *Remote) Check(ctx context.Context, in *pb.CheckRequest) (*pb.Checked, error) {
	return call(ctx, r, r.stub.Check, in)
}

// RunErrand has the node do a share of the reading for a plan.
func (r *Remote) RunErrand(ctx context.Context, in *pb.Errand) (*pb.ErrandResult, error) {
	return call(ctx, r, r.stub.RunErrand, in)
}

// Calls asks the desk of one of the node's runs.
func (r *Remote) Calls(ctx context.Context, in *pb.CallsRequest) (*pb.CallsReply, error) {
	return call(ctx, r, r.stub.Calls, in)
}

// Plan reports what a run would do. Like the methods below, it makes the gRPC call of the same name.
func (r *Remote) Plan(ctx context.Context, in *pb.RunRequest) (*pb.Report, error) {
	return call(ctx, r, r.stub.Plan, in)
}

// Submit starts a run.
func (r *Remote) Submit(ctx context.Context, in *pb.RunRequest) (*pb.Report, error) {
	return call(ctx, r, r.stub.Submit, in)
}

// Follow waits for a run's next report.
func (r *Remote) Follow(ctx context.Context, in *pb.FollowRequest) (*pb.Report, error) {
	return call(ctx, r, r.stub.Follow, in)
}

// Cancel stops a run.
func (r *Remote) Cancel(ctx context.Context, in *pb.RunName) (*pb.Nothing, error) {
	return call(ctx, r, r.stub.Cancel, in)
}

// Pause pauses a run.
func (r *Remote) Pause(ctx context.Context, in *pb.RunName) (*pb.Report, error) {
	return call(ctx, r, r.stub.Pause, in)
}

// Resume resumes a paused run.
func (r *Remote) Resume(ctx context.Context, in *pb.RunName) (*pb.Report, error) {
	return call(ctx, r, r.stub.Resume, in)
}

// Update changes a live run's settings.
func (r *Remote) Update(ctx context.Context, in *pb.UpdateRequest) (*pb.Updated, error) {
	return call(ctx, r, r.stub.Update, in)
}

// Runs lists runs.
func (r *Remote) Runs(ctx context.Context, in *pb.RunsRequest) (*pb.RunList, error) {
	return call(ctx, r, r.stub.Runs, in)
}

// Nodes lists the cluster's live members.
func (r *Remote) Nodes(ctx context.Context, in *pb.Nothing) (*pb.NodeList, error) {
	return call(ctx, r, r.stub.Nodes, in)
}

// Saved lists saved results.
func (r *Remote) Saved(ctx context.Context, in *pb.RunRequest) (*pb.SavedList, error) {
	return call(ctx, r, r.stub.Saved, in)
}

// Evict removes saved results.
func (r *Remote) Evict(ctx context.Context, in *pb.EvictRequest) (*pb.SavedList, error) {
	return call(ctx, r, r.stub.Evict, in)
}

// Verify checks saved results.
func (r *Remote) Verify(ctx context.Context, in *pb.Document) (*pb.SavedList, error) {
	return call(ctx, r, r.stub.Verify, in)
}

// Trim applies the size limit.
func (r *Remote) Trim(ctx context.Context, in *pb.TrimRequest) (*pb.Trimmed, error) {
	return call(ctx, r, r.stub.Trim, in)
}

// Release unpins a run's outputs.
func (r *Remote) Release(ctx context.Context, in *pb.ReleaseRequest) (*pb.Nothing, error) {
	return call(ctx, r, r.stub.Release, in)
}
