package client

import (
	"context"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// SavedResult is a result that later runs may reuse.
type SavedResult struct {
	// Port is the name that its port had when it was last used.
	Port  string `json:"port"`
	Key   string `json:"key"`
	Rows  int64  `json:"rows"`
	Bytes int64  `json:"bytes"`
	// Files are the paths of its Arrow IPC files.
	Files []string `json:"files"`
	// Run wrote it, and Compute is how long its port and that port's ancestors took.
	Run     string    `json:"run"`
	Compute Seconds   `json:"compute_seconds"`
	Written time.Time `json:"written"`
	Used    time.Time `json:"used"`
}

// Saved lists a workflow's saved results.
func (c *Client) Saved(ctx context.Context, w *workflow.Workflow) ([]SavedResult, error) {
	return newSavedResults(c.service.Saved(ctx, w.Document()))
}

// Evict removes the saved results of the named operators, or all of the workflow's, and returns them.
func (c *Client) Evict(ctx context.Context, w *workflow.Workflow, operators ...string) ([]SavedResult, error) {
	return newSavedResults(c.service.Evict(ctx, &pb.EvictRequest{Document: w.WithCode(nil), Operators: operators}))
}

func newSavedResults(list *pb.SavedList, err error) ([]SavedResult, error) {
	if err != nil {
		return nil, convert(err)
	}
	results := make([]SavedResult, len(list.Results))
	for i, m := range list.Results {
		results[i] = SavedResult{
			Port: m.Port, Key: m.Key, Rows: m.Rows, Bytes: m.Bytes, Files: []string{}, Run: m.Run, Compute: seconds(m.ComputeNanos),
			Written: time.Unix(0, m.WrittenUnixNanos).UTC(), Used: time.Unix(0, m.UsedUnixNanos).UTC(),
		}
		for _, file := range m.Files {
			results[i].Files = append(results[i].Files, string(file))
		}
	}
	return results, nil
}
