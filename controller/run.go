package controller

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/actor"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Run is how the world outside the actors sees a run. A slow follower misses reports and never holds the run back.
type Run struct {
	system *actor.System
	pid    *actor.PID
	plan   atomic.Pointer[workflow.Plan]
	done   chan struct{}

	mutex   sync.Mutex
	latest  *pb.Report
	changed chan struct{}
}

// Next waits for a report other than seen, and returns the latest. Once the run has ended it returns the last at once.
// A report is never changed.
func (r *Run) Next(ctx context.Context, seen *pb.Report) (*pb.Report, error) {
	for {
		r.mutex.Lock()
		latest, changed := r.latest, r.changed
		r.mutex.Unlock()
		if latest != nil && (latest != seen || latest.State != pb.RunState_RUN_STATE_RUNNING) {
			return latest, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Cancel asks the run to stop, and does not wait.
func (r *Run) Cancel() { r.system.Send(r.pid, &pb.CancelRun{}) }

func (r *Run) publish(report *pb.Report) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	close(r.changed)
	r.latest, r.changed = report, make(chan struct{})
}
