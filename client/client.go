package client

import (
	"context"
	"maps"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Service is what a client needs of a node.
type Service interface {
	Plan(ctx context.Context, request *pb.RunRequest) (*pb.Report, error)
	// Submit returns once the run has been planned.
	Submit(ctx context.Context, request *pb.RunRequest) (Feed, error)
	Read(ctx context.Context, request *pb.ReadRequest) (*pb.ResultInfo, Records, error)
	Saved(ctx context.Context, document *pb.Document) ([]*pb.SavedResult, error)
	Evict(ctx context.Context, request *pb.EvictRequest) ([]*pb.SavedResult, error)
}

// Feed is a node's side of one run.
type Feed interface {
	// Next waits for a report other than seen. After the run has ended it returns the last at once.
	Next(ctx context.Context, seen *pb.Report) (*pb.Report, error)
	Cancel()
}

// Records is a node's side of one result.
type Records interface {
	Schema() *arrow.Schema
	// Next returns the next record in the port's order, or nil after the last.
	Next() (arrow.Record, error)
	Close()
}

// Client runs workflows on a node. It is safe for concurrent use.
type Client struct{ service Service }

// New returns a client of a service.
func New(service Service) *Client { return &Client{service} }

// Options are the choices for one run or plan. The zero value is a plain run.
type Options struct {
	// Set gives parameters values, each read as the type of its default.
	Set map[string]string
	// Until keeps only these operators and their ancestors.
	Until []string
	// Force runs these operators, and all below them, again.
	Force []string
	// NoCache matches nothing, and stores only what the run itself needs, under no key.
	NoCache bool
	// Workers is the count for each step that has no `workers` of its own. Zero means one per core.
	Workers int
	// BatchRows is the most rows in a batch. Zero means 8,192. It changes speed and memory, never rows.
	BatchRows int
}

func (o Options) request(w *workflow.Workflow) *pb.RunRequest {
	clamp := func(n int) int32 { return int32(max(-1, min(n, math.MaxInt32))) }
	return &pb.RunRequest{
		Document: w.Document(), Set: maps.Clone(o.Set), Until: o.Until, Force: o.Force, NoCache: o.NoCache,
		Workers: clamp(o.Workers), BatchRows: clamp(o.BatchRows),
	}
}

// Plan reports what a run would do now, and why. It runs nothing.
func (c *Client) Plan(ctx context.Context, w *workflow.Workflow, o Options) (*Report, error) {
	report, err := c.service.Plan(ctx, o.request(w))
	if err != nil {
		return nil, convert(err)
	}
	return newReport(report), nil
}

// Submit starts a run, and returns once it has been planned. From then on the run does not depend on ctx.
func (c *Client) Submit(ctx context.Context, w *workflow.Workflow, o Options) (*Run, error) {
	feed, err := c.service.Submit(ctx, o.request(w))
	if err != nil {
		return nil, convert(err)
	}
	first, err := feed.Next(context.WithoutCancel(ctx), nil)
	if err != nil {
		return nil, convert(err)
	}
	return &Run{ID: first.Run, client: c, workflow: w, feed: feed}, nil
}

// Run submits a workflow and waits for its end. If ctx ends first, the run is cancelled. A run that was planned has a
// report even when it fails.
func (c *Client) Run(ctx context.Context, w *workflow.Workflow, o Options) (*Report, error) {
	run, err := c.Submit(ctx, w, o)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, run.Cancel)()
	return run.Wait(context.WithoutCancel(ctx))
}
