package service

import (
	"slices"

	"github.com/reprise-flow/reprise/controller"
	"github.com/reprise-flow/reprise/controller/lookup"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// A node lets one run work for each core in the cluster, and at least leastWorking. Up to maxQueued more wait.
	leastWorking = 4
	maxQueued    = 256
)

// Counts describes a node's runs.
type Counts struct {
	Live, Queued, Restarts int
	Ended                  [pb.RunState_RUN_STATE_CANCELLED + 1]int
}

// Counts returns the present counts.
func (s *Service) Counts() Counts {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.counts.Live = len(s.live)
	s.counts.Queued = len(s.live) - s.working
	return s.counts
}

// enqueue starts a run's controller, and puts the run at the end of the queue.
func (s *Service) enqueue(request lookup.Request) (*controller.Run, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return nil, pb.Unavailablef("the node is shutting down")
	}
	if len(s.live)-s.working >= maxQueued {
		return nil, pb.Unavailablef("%d runs are waiting already; submit this one later", maxQueued)
	}
	r := controller.Start(s.Config, request, owner{s})
	s.live = append(s.live, r)
	s.admit()
	return r, nil
}

// admit lets waiting runs work while there is room. The caller holds the mutex.
func (s *Service) admit() {
	limit := min(len(s.live), max(s.cores(), leastWorking))
	for ; s.working < limit; s.working++ {
		s.live[s.working].Admit()
	}
}

// owner is the service as its controllers see it.
type owner struct{ *Service }

func (s owner) RunEnded(r *controller.Run, end controller.End) {
	const kept = 16
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if end.Lease != nil {
		s.linger(r, end)
	}
	i := slices.Index(s.live, r)
	s.live = slices.Delete(s.live, i, i+1)
	if i < s.working {
		s.working--
	}
	if !end.Recorded {
		s.unrecorded = append(s.unrecorded[max(len(s.unrecorded)-kept, 0):], end.Report)
	}
	s.counts.Ended[end.Report.State]++
	s.admit()
}

func (s owner) RegionRestarted() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.counts.Restarts++
}

// find returns the live run with an id, or nil.
func (s *Service) find(id string) *controller.Run {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if i := slices.IndexFunc(s.live, func(r *controller.Run) bool { return r.ID() == id }); i >= 0 {
		return s.live[i]
	}
	return nil
}
