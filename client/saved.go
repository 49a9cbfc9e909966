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
	Port string `json:"port"`
	// Owner is the SQL query or CTE that the port's operator is a part of. It is empty if the operator's own name is the one to evict.
	Owner string `json:"owner,omitempty"`
	// About is its operator's type, parameters and settings, in a line.
	About string `json:"about"`
	Key   string `json:"key"`
	Rows  int64  `json:"rows"`
	Bytes int64  `json:"bytes"`
	// Files are the paths of its Arrow IPC files.
	Files []string `json:"files"`
	// Run is the run that wrote it. Compute is how long its port and that port's ancestors took to compute.
	Run     string    `json:"run"`
	Compute Seconds   `json:"compute_seconds"`
	Written time.Time `json:"written"`
	Used    time.Time `json:"used"`
	// Usable says that the workflow, as it is now, could use the result. In a list from Verify, it says that the result
	// is undamaged. If it is false, Reason says why.
	Usable bool   `json:"usable"`
	Reason string `json:"reason,omitempty"`
}

// Saved lists a workflow's saved results.
func (c *Client) Saved(ctx context.Context, w *workflow.Workflow) ([]SavedResult, error) {
	results, _, err := c.SavedFor(ctx, w, Options{})
	return results, err
}

// SavedFor is Saved for a run with these options. If that cannot be planned, no result is usable and a warning says why.
func (c *Client) SavedFor(ctx context.Context, w *workflow.Workflow, o Options) (results []SavedResult, warnings []string, err error) {
	list, err := c.service.Saved(ctx, o.request(w))
	results, err = newSavedResults(list, err)
	return results, list.GetWarnings(), err
}

// Verify checks every byte of a workflow's saved results, drops the damaged ones, and returns all.
func (c *Client) Verify(ctx context.Context, w *workflow.Workflow) ([]SavedResult, error) {
	return newSavedResults(c.service.Verify(ctx, w.WithCode(nil)))
}

// EvictUpstream is Evict for the named operators and all above them.
func (c *Client) EvictUpstream(ctx context.Context, w *workflow.Workflow, operators ...string) ([]SavedResult, error) {
	return newSavedResults(c.service.Evict(ctx, &pb.EvictRequest{Document: w.WithCode(nil), Operators: operators, Upstream: true}))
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
			Port: m.Port, Owner: m.Owner, Key: m.Key, Rows: m.Rows, Bytes: m.Bytes, Files: texts(m.Files), Run: m.Run, Compute: seconds(m.ComputeNanos),
			Written: time.Unix(0, m.WrittenUnixNanos).UTC(), Used: time.Unix(0, m.UsedUnixNanos).UTC(),
			About: m.About, Usable: m.Unusable == "", Reason: m.Unusable,
		}
	}
	return results, nil
}
