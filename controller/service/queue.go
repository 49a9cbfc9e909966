package service

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise-flow/reprise/controller"
	"github.com/reprise-flow/reprise/controller/lookup"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds the queue. Runs work in the order of their submission: those at its front, and the others wait. It is the
// list of this node's live runs, unless nodes share the catalog, which then has it.

const (
	// One run works for each core in the cluster, and at least leastWorking. Up to maxQueued more wait.
	leastWorking = 4
	maxQueued    = 256
)

// Counts describes a node's runs.
type Counts struct {
	Live, Queued, Restarts, TakenOver int
	Ended                             [pb.RunState_RUN_STATE_CANCELLED + 1]int
}

// Counts returns the present counts.
func (s *Service) Counts() Counts {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.counts.Live = len(s.live)
	s.counts.Queued = len(s.waiting)
	return s.counts
}

func (s *Service) mostWorking() int { return max(s.cores(), leastWorking) }

// enqueue starts a run's controller, and puts the run at the end of the queue.
func (s *Service) enqueue(ctx context.Context, request lookup.Request) (*controller.Run, error) {
	s.entering.Lock()
	defer s.entering.Unlock()
	if s.leaving {
		if heir := s.heir(); heir != nil {
			return nil, Elsewhere{heir}
		}
		return nil, pb.Unavailablef("the node is shutting down")
	}
	tenure, ahead, err := s.takePlace(ctx, request)
	if errors.Is(err, catalog.ErrQueueFull) {
		return nil, pb.Unavailablef("%d runs are waiting already; submit this one later", maxQueued)
	} else if err != nil {
		return nil, err
	}
	return s.start(request, controller.Succession{Tenure: tenure}, ahead), nil
}

// takePlace returns how many runs are ahead of a new one and, if the queue is in the catalog, the run's tenure there.
func (s *Service) takePlace(ctx context.Context, request lookup.Request) (*catalog.Tenure, int, error) {
	most := s.mostWorking() + maxQueued
	if s.Shared() {
		sealed, err := s.SealRequest(request.Run, request.RunRequest)
		if err != nil {
			return nil, 0, err
		}
		return s.Catalog.Enqueue(ctx, request.Run, s.Cluster.Self().Id, sealed, most)
	}
	ahead := s.Counts().Live
	if ahead >= most {
		return nil, 0, catalog.ErrQueueFull
	}
	return nil, ahead, nil
}

// start starts the controller of a run that has so many ahead of it. The caller holds entering.
func (s *Service) start(request lookup.Request, succession controller.Succession, ahead int) *controller.Run {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	r := controller.Start(s.Config, request, owner{s}, succession)
	s.live = append(s.live, r)
	s.waiting[r] = true
	if ahead < s.mostWorking() {
		s.admit(r)
	}
	s.advanceQueue()
	return r
}

// admit lets a run work, if it waits. The caller holds the mutex.
func (s *Service) admit(r *controller.Run) {
	if s.waiting[r] {
		delete(s.waiting, r)
		r.Admit()
	}
}

// advanceQueue admits the runs that have come to the front of this node's own queue. The caller holds the mutex.
func (s *Service) advanceQueue() {
	if s.Shared() {
		return // see review
	}
	for _, r := range s.live[:min(len(s.live), s.mostWorking())] {
		s.admit(r)
	}
}

// owner is the service as its controllers see it.
type owner struct{ *Service }

func (s owner) RunEnded(r *controller.Run, end controller.End) {
	const kept = 16
	if r.Tenure != nil {
		end = s.leaveQueue(r, end)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.live = slices.DeleteFunc(s.live, func(other *controller.Run) bool { return other == r })
	delete(s.waiting, r)
	s.advanceQueue()
	if r.Tenure.Lost() {
		return // the run has not ended, but goes on elsewhere
	}
	if end.Lease != nil {
		s.linger(r, end)
	}
	if !end.Recorded {
		s.unrecorded = append(s.unrecorded[max(len(s.unrecorded)-kept, 0):], end.Report)
	}
	s.counts.Ended[end.Report.State]++
}

func (s owner) RegionRestarted() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.counts.Restarts++
}

// liveRuns returns the runs that this node controls.
func (s *Service) liveRuns() []*controller.Run {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.live)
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
