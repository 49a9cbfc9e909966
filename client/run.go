package client

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// When the connection breaks, Follow and Cancel retry every retryAfter, and give up after patience.
const (
	patience   = 3 * time.Second
	retryAfter = 200 * time.Millisecond
)

// keptLines is how many lines of the log a follower keeps beside the new ones.
const keptLines = 1000

// Run is a submitted run.
type Run struct {
	ID     string
	client *Client
	// These are nil for a run from Attach.
	workflow *workflow.Workflow
	first    *pb.Report
}

// Status returns the run's report as it stands, whatever its state.
func (r *Run) Status(ctx context.Context) (*Report, error) {
	return reported(r.client.service.Follow(ctx, &pb.FollowRequest{Run: r.ID, Status: true}))
}

// Follow yields the run's report as it changes, up to twenty times a second. The last pair is what Wait returns.
// Leaving the loop, or the end of ctx, does not stop the run. If another node takes the run over, it is followed there.
func (r *Run) Follow(ctx context.Context) iter.Seq2[*Report, error] {
	return func(yield func(*Report, error) bool) {
		request := &pb.FollowRequest{Run: r.ID}
		var log []LogLine
		// Each of the run's controllers numbers its lines from 1, so they are shifted by the count of the earlier ones'.
		var takeovers int32
		var shift int64
		for {
			latest, err := r.next(ctx, request)
			if err != nil {
				yield(nil, err)
				return
			}
			report := newReport(latest)
			if request.Seen == 0 || latest.Takeovers != takeovers {
				takeovers = latest.Takeovers
				shift += request.LogSeen
				r.client.learnNodes(ctx)
			}
			for i := range report.Log {
				report.Log[i].Number += shift
			}
			log = slices.Concat(log[max(len(log)-keptLines, 0):], report.Log)
			if len(log) > 0 {
				report.Log = log
				request.LogSeen = log[len(log)-1].Number - shift
			}
			request.Seen = latest.Version
			if latest.Failure != nil {
				err = convert(latest.Failure)
			} else if report.State == Cancelled {
				err = ErrCancelled
			}
			if !yield(report, err) || !report.State.Live() {
				return
			}
		}
	}
}

func (r *Run) next(ctx context.Context, request *pb.FollowRequest) (*pb.Report, error) {
	if r.first != nil && r.first.State != pb.RunState_RUN_STATE_RUNNING {
		return r.first, nil
	}
	for {
		report, err := r.client.service.Follow(ctx, request)
		if !unavailable(err) || r.first == nil && request.Seen == 0 {
			return report, convert(err)
		}
		// Asking for the status does not wait for an event, so it tells at once whether the node is back.
		err = persist(ctx, func() error {
			_, err := r.client.service.Follow(ctx, &pb.FollowRequest{Run: r.ID, Status: true})
			return err
		})
		if unavailable(err) {
			return nil, &Error{Kind: Unavailable, Message: "lost the node while following run " + r.ID + ": " + err.Error() +
				". If it controlled the run and no other node takes that over, submit it again, and what had finished is reused"}
		} else if err != nil {
			return nil, convert(err)
		}
	}
}

func unavailable(err error) bool {
	failure := AsError(err)
	return failure != nil && failure.Kind == Unavailable
}

// persist repeats a call while the node is unreachable, for as long as patience allows.
func persist(ctx context.Context, call func() error) error {
	for began := time.Now(); ; {
		if err := call(); !unavailable(err) || time.Since(began) > patience {
			return err
		}
		select {
		case <-time.After(retryAfter):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Wait returns the run's last report, with an error unless the run completed. If ctx ends first, or the node is lost,
// there is no report.
func (r *Run) Wait(ctx context.Context) (report *Report, err error) {
	for next, failure := range r.Follow(ctx) {
		report = next
		err = failure
	}
	return report, err
}

// Cancel asks the run to stop; Wait tells when it has. Results that had finished stay saved.
func (r *Run) Cancel(ctx context.Context) error {
	return convert(persist(ctx, func() error {
		_, err := r.client.service.Cancel(ctx, &pb.RunName{Run: r.ID})
		return err
	}))
}

// CancelWith cancels the run when ctx ends, unless stop is called first.
func (r *Run) CancelWith(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = r.Cancel(context.WithoutCancel(ctx)) }) // if the node is lost, Follow reports that
}

// Result opens the result of a port, NAME or NAME.PORT, in this run. For a run from Attach, use Client.Result.
func (r *Run) Result(ctx context.Context, port string) (*Result, error) {
	if r.workflow == nil {
		return nil, errors.New("an attached run does not know its workflow; use Client.Result")
	}
	return r.client.Result(ctx, r.workflow, r.ID, port)
}
