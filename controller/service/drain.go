package service

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/controller"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// readWait is how long a draining node waits for clients to read the outputs of the runs that have just ended.
	readWait = 2 * time.Second
	// handOverWait is how long the catalog may take to note that a run is handed over.
	handOverWait = 2 * time.Second
)

// BeginDrain refuses new runs. If another node can take over, each live run is handed over as soon as that repeats no work.
// Otherwise it goes on to its end.
func (s *Service) BeginDrain() {
	live := s.stopEntering()
	if s.heir() != nil {
		for _, r := range live {
			r.Hold()
		}
	}
}

// AwaitDrained returns once this node controls no run, or ctx has ended. It comes after BeginDrain.
func (s *Service) AwaitDrained(ctx context.Context) {
	live := s.liveRuns()
	for _, r := range live {
		select {
		case <-r.Done():
		case <-ctx.Done():
			return
		}
	}
	ctx, cancel := context.WithTimeout(ctx, readWait)
	defer cancel()
	for _, r := range live {
		s.awaitRelease(ctx, r.ID())
	}
}

// stopEntering makes the node take no further run, and returns those that it has.
func (s *Service) stopEntering() []*controller.Run {
	s.entering.Lock()
	defer s.entering.Unlock()
	s.leaving = true
	return s.liveRuns()
}

// heir returns some other member that can take this node's runs, or nil.
func (s *Service) heir() *pb.Member {
	able := slices.DeleteFunc(slices.Clone(s.Cluster.Members()), func(m *pb.Member) bool { return !m.Controls || m.Draining || m.Id == s.Cluster.Self().Id })
	if !s.Shared() || len(able) == 0 {
		return nil
	}
	return able[rand.N(len(able))]
}

func (s owner) RunHeld(r *controller.Run) { go s.handOver(r) }

// handOver leaves a run to the other nodes, and stops its controller. It reports whether it could. If not, Close ends the run.
func (s *Service) handOver(r *controller.Run) bool {
	ctx, cancel := context.WithTimeout(context.Background(), handOverWait)
	defer cancel()
	err := r.Tenure.HandOver(ctx)
	return stopIfMoved(r) || err == nil
}

// Close ends the live runs, and waits until they have ended. Without a cause they are cancelled. With one, they are handed over
// if another node can take them, and else fail.
func (s *Service) Close(cause *pb.Failure) {
	live := s.stopEntering()
	handing := cause != nil && s.heir() != nil
	for _, r := range live {
		handing = handing && s.handOver(r)
		r.Cancel(cause)
	}
	for _, r := range live {
		<-r.Done()
	}
	s.releasing.Lock()
	defer s.releasing.Unlock()
	if found, _ := s.endLingering(context.Background(), func(*lingering) bool { return true }); found {
		_ = s.keeper().Tidy(context.Background()) // what fails here is left to the next run
	}
}
