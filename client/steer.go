package client

import (
	"context"
	"maps"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Update is one change of a live run's settings.
type Update struct {
	Time  time.Time `json:"time"`
	Steps []string  `json:"steps"`
	// Changes says in words what changed.
	Changes []string `json:"changes"`
}

func newUpdate(m *pb.Update) Update {
	return Update{time.Unix(0, m.UnixNanos).UTC(), m.Steps, m.Changes}
}

// Pause returns once no row moves and no further region starts. It is an error if the run has ended.
func (r *Run) Pause(ctx context.Context) (*Report, error) {
	return reported(r.client.service.Pause(ctx, &pb.RunName{Run: r.ID}))
}

// Resume lets a paused run go on. It does nothing to one that is running.
func (r *Run) Resume(ctx context.Context) (*Report, error) {
	return reported(r.client.service.Resume(ctx, &pb.RunName{Run: r.ID}))
}

// Update gives the run the settings of a workflow, and returns once no worker uses the old ones or, if the run is paused,
// once the change is queued. The Update is nil if the run had those settings already. A change that the run cannot take is
// refused whole, with an error of the kind Invalid.
//
// A parameter that set leaves out keeps the value that the run was given, unless its default has changed.
func (r *Run) Update(ctx context.Context, w *workflow.Workflow, set map[string]string) (*Update, *Report, error) {
	updated, err := r.client.service.Update(ctx, &pb.UpdateRequest{Run: r.ID, Document: w.WithCode(set), Set: maps.Clone(set)})
	report, err := reported(updated.GetReport(), err)
	if err != nil || updated.Update == nil {
		return nil, report, err
	}
	return new(newUpdate(updated.Update)), report, nil
}

func reported(m *pb.Report, err error) (*Report, error) {
	if err != nil {
		return nil, convert(err)
	}
	return newReport(m), nil
}
