package client

import (
	"context"
	"math"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Runs returns the reports of a workflow's latest runs, newest first: limit of them, up to 200, or 20 if it is 0.
func (c *Client) Runs(ctx context.Context, w *workflow.Workflow, limit int) ([]*Report, error) {
	list, err := c.service.Runs(ctx, &pb.RunsRequest{Document: w.Document(), Limit: int32(min(limit, math.MaxInt32))})
	if err != nil {
		return nil, convert(err)
	}
	reports := make([]*Report, len(list.Runs))
	for i, report := range list.Runs {
		reports[i] = newReport(report)
	}
	return reports, nil
}

// Node is a live member of the cluster.
type Node struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Cores   int    `json:"cores"`
	// Controls says that the node hosts runs' controllers.
	Controls bool      `json:"controls"`
	Started  time.Time `json:"started"`
}

// Nodes lists the live members, oldest first.
func (c *Client) Nodes(ctx context.Context) ([]Node, error) {
	list, err := c.service.Nodes(ctx, &pb.Nothing{})
	if err != nil {
		return nil, convert(err)
	}
	nodes := make([]Node, len(list.Nodes))
	for i, m := range list.Nodes {
		nodes[i] = Node{m.Name, m.Address, int(m.Cores), m.Controls, time.Unix(0, m.StartedUnixNanos).UTC()}
	}
	return nodes, nil
}
