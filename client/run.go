package client

import (
	"context"
	"iter"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Run is a submitted run.
type Run struct {
	ID       string
	client   *Client
	workflow *workflow.Workflow
	feed     Feed
}

// Follow yields the run's report as it changes, up to twenty times a second. The last pair is what Wait returns.
// Leaving the loop, or the end of ctx, does not stop the run.
func (r *Run) Follow(ctx context.Context) iter.Seq2[*Report, error] {
	return func(yield func(*Report, error) bool) {
		var latest *pb.Report
		for {
			var err error
			if latest, err = r.feed.Next(ctx, latest); err != nil {
				yield(nil, convert(err))
				return
			}
			report := newReport(latest)
			if latest.Failure != nil {
				err = convert(latest.Failure)
			} else if report.State == Cancelled {
				err = ErrCancelled
			}
			if !yield(report, err) || report.State != Running {
				return
			}
		}
	}
}

// Wait returns the run's last report, with an error unless the run completed. If ctx ends first, there is no report.
func (r *Run) Wait(ctx context.Context) (report *Report, err error) {
	for next, failure := range r.Follow(ctx) {
		report, err = next, failure
	}
	return report, err
}

// Cancel asks the run to stop; Wait tells when it has. Results that had finished stay saved.
func (r *Run) Cancel() { r.feed.Cancel() }

// Result opens the result of a port, NAME or NAME.PORT, in this run.
func (r *Run) Result(ctx context.Context, port string) (*Result, error) {
	return r.client.Result(ctx, r.workflow, r.ID, port)
}
