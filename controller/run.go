package controller

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/actor"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// run is how the world outside the actors sees a live run. A slow follower misses reports and never holds the run back.
type run struct {
	id   string
	pid  *actor.PID
	plan atomic.Pointer[workflow.Plan]
	done chan struct{}

	mutex   sync.Mutex
	latest  *pb.Report
	changed chan struct{}
}

// next waits for a report later than the version seen. Once the run has ended it returns the last at once. A report is
// never changed.
func (r *run) next(ctx context.Context, seen int64) (*pb.Report, error) {
	for {
		r.mutex.Lock()
		latest, changed := r.latest, r.changed
		r.mutex.Unlock()
		if latest != nil && (latest.Version > seen || latest.State != pb.RunState_RUN_STATE_RUNNING) {
			return latest, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (r *run) publish(report *pb.Report) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	close(r.changed)
	r.latest, r.changed = report, make(chan struct{})
}
