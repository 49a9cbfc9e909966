package client

import (
	"context"
	"maps"
	"math"

	"github.com/reprise-flow/reprise/internal/net/rpc"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Service is what a client needs of a node: the service of proto/client.proto, in its process or over the network.
type Service interface {
	Plan(context.Context, *pb.RunRequest) (*pb.Report, error)
	Submit(context.Context, *pb.RunRequest) (*pb.Report, error)
	Follow(context.Context, *pb.FollowRequest) (*pb.Report, error)
	Cancel(context.Context, *pb.RunName) (*pb.Nothing, error)
	Pause(context.Context, *pb.RunName) (*pb.Report, error)
	Resume(context.Context, *pb.RunName) (*pb.Report, error)
	Update(context.Context, *pb.UpdateRequest) (*pb.Updated, error)
	Runs(context.Context, *pb.RunsRequest) (*pb.RunList, error)
	Nodes(context.Context, *pb.Nothing) (*pb.NodeList, error)
	Read(context.Context, *pb.ReadRequest) (*pb.ResultInfo, Records, error)
	Saved(context.Context, *pb.RunRequest) (*pb.SavedList, error)
	Evict(context.Context, *pb.EvictRequest) (*pb.SavedList, error)
	Verify(context.Context, *pb.Document) (*pb.SavedList, error)
	Trim(context.Context, *pb.TrimRequest) (*pb.Trimmed, error)
	Release(context.Context, *pb.ReleaseRequest) (*pb.Nothing, error)
}

// Records is a node's side of one result.
type Records = rpc.Records

// Client runs workflows on a node. It is safe for concurrent use.
type Client struct {
	service Service
	close   func() error
	// dialled is the address that the node given to Dial advertises. The client reaches it only by the one that it was given.
	dialled string
}

// New returns a client of a service.
func New(service Service) *Client { return &Client{service: service} }

// Close releases the connection of a client from Dial. Its runs go on.
func (c *Client) Close() error {
	if c.close == nil {
		return nil
	}
	return c.close()
}

// Options are the choices for one run or plan. The zero value is a plain run.
type Options struct {
	// Set gives parameters values, each read as the type of its default.
	Set map[string]string
	// Until keeps only these operators and their ancestors.
	Until []string
	// Force runs these operators, and all below them, again.
	Force []string
	// NoCache reuses no saved result, and saves none for later runs. The run stores only what it needs itself.
	NoCache bool
	// Verify computes everything, like NoCache. It compares each port with its saved result, and fails at the first
	// that differs.
	Verify bool
	// VerifyCalls is Verify that also makes remembered calls again.
	VerifyCalls bool
	// Retry has these operators call again for the rows that they have set aside, and runs all below them again.
	Retry []string
	// MaxCalls, unless it is nil, fails the run before it calls users' code for more new rows than this. It keeps what it has.
	MaxCalls *int64
	// Workers is the count for each step that has no `workers` of its own. Zero means one per core in the cluster.
	Workers int
	// BatchRows is the most rows in a batch. Zero means 8,192. It affects speed and memory, but never the result.
	BatchRows int
	// Memory is the bytes of rows that the run may hold on each node before it spills, within the node's own budget.
	// Zero means all of that budget. It affects speed, but never the result.
	Memory int64
	// Joins says how a cluster divides the rows of joins. It affects speed, but never the result.
	Joins Joins
	// Columns makes a plan's report list the columns of each output.
	Columns bool
	// Explain makes a plan's report hold the rewritten plan as text.
	Explain bool
}

// Joins is a way to divide the rows of joins among a cluster's nodes.
type Joins int32

// The ways. A join without keys is always broadcast.
const (
	// JoinsBySize chooses one of the others for each join, when it starts.
	JoinsBySize = Joins(pb.Joins_JOINS_UNSPECIFIED)
	// JoinsBroadcast gives each node the join's whole table.
	JoinsBroadcast = Joins(pb.Joins_JOINS_BROADCAST)
	// JoinsShuffle divides both sides among the nodes, by their keys.
	JoinsShuffle = Joins(pb.Joins_JOINS_SHUFFLE)
)

func (o Options) request(w *workflow.Workflow) *pb.RunRequest {
	clamp := func(n int) int32 { return int32(max(-1, min(n, math.MaxInt32))) }
	if len(o.Until) == 0 {
		o.Until = nil // as over the network, where an empty list is no list
	}
	return &pb.RunRequest{
		Document: w.WithCode(o.Set), Set: maps.Clone(o.Set), Until: o.Until, Force: o.Force, NoCache: o.NoCache,
		Workers: clamp(o.Workers), BatchRows: clamp(o.BatchRows), Memory: o.Memory, Joins: pb.Joins(o.Joins),
		Retry: o.Retry, MaxCalls: o.MaxCalls, VerifyCalls: o.VerifyCalls,
		Verify: o.Verify || o.VerifyCalls, Columns: o.Columns, Explain: o.Explain,
	}
}

// Plan reports what a run would do now, and why. It runs nothing.
func (c *Client) Plan(ctx context.Context, w *workflow.Workflow, o Options) (*Report, error) {
	return reported(c.service.Plan(ctx, o.request(w)))
}

// Submit starts a run, and returns once it has been planned. From then on the run does not depend on ctx.
func (c *Client) Submit(ctx context.Context, w *workflow.Workflow, o Options) (*Run, error) {
	first, err := c.service.Submit(ctx, o.request(w))
	if err != nil {
		return nil, convert(err)
	}
	return &Run{ID: first.Run, client: c, workflow: w, first: first}, nil
}

// Attach returns the run with an id, whoever submitted it. Its methods fail if there is none.
func (c *Client) Attach(id string) *Run { return &Run{ID: id, client: c} }

// Run submits a workflow and waits for its end. If ctx ends first, the run is cancelled. A run that was planned has a
// report even when it fails.
func (c *Client) Run(ctx context.Context, w *workflow.Workflow, o Options) (*Report, error) {
	run, err := c.Submit(ctx, w, o)
	if err != nil {
		return nil, err
	}
	defer run.CancelWith(ctx)()
	return run.Wait(context.WithoutCancel(ctx))
}
