package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/controller"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds a node's part in a queue that is in the catalog. No node leads: each looks at the queue now and then, and
// does what follows for itself.

const (
	// reviewEvery is how often a node looks at the queue, and renews its runs. While some wait, it looks every reviewSoon.
	reviewEvery = time.Second
	reviewSoon  = 200 * time.Millisecond
)

// Shared reports whether the node shares its queue with others, which can take over its runs.
func (s *Service) Shared() bool { return s.Sealer != nil }

// TendQueue runs until ctx ends, on a node that shares its queue.
func (s *Service) TendQueue(ctx context.Context) {
	var renewed time.Time
	failing := false
	for {
		var err error
		if s.Counts().Live > 0 && time.Since(renewed) >= reviewEvery {
			renewed = time.Now()
			err = s.Catalog.RenewRuns(ctx, s.Cluster.Self().Id)
		}
		err = errors.Join(err, s.review(ctx))
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.Error("cannot tend the queue", "error", err)
		}
		failing = err != nil
		wait := reviewEvery
		if s.Counts().Queued > 0 {
			wait = reviewSoon
		}
		select {
		case <-ctx.Done():
			return
		case <-s.reviewDue:
		case <-time.After(wait):
		}
	}
}

// reviewNow has TendQueue look at the queue without delay.
func (s *Service) reviewNow() {
	select {
	case s.reviewDue <- struct{}{}:
	default:
	}
}

// review admits this node's runs that are at the front, stops those that have passed to other nodes, and takes over those that
// have no controller.
func (s *Service) review(ctx context.Context) error {
	s.entering.Lock()
	defer s.entering.Unlock()
	own := map[string]*controller.Run{}
	for _, r := range s.liveRuns() {
		own[r.ID()] = r
	}
	queue, err := s.Catalog.LiveRuns(ctx)
	if err != nil {
		return err
	}
	working := s.mostWorking()
	for ahead, run := range queue {
		switch r := own[run.ID]; {
		case r != nil && r.Tenure.Term() == run.Term:
			delete(own, run.ID)
			if ahead < working {
				s.mutex.Lock()
				s.admit(r)
				s.mutex.Unlock()
			}
		case r == nil && !s.leaving && s.isAbandoned(run):
			err = errors.Join(err, s.takeOver(ctx, run, ahead))
		}
	}
	for _, r := range own {
		_ = r.Tenure.Check(ctx) // it may only have ended meanwhile
		stopIfMoved(r)
	}
	return err
}

// isAbandoned reports whether a run that is not live on this node has no controller. A node counts as lost only when neither
// membership nor the catalog hears from it. So the two sides of a partition do not take a run from each other in turns.
func (s *Service) isAbandoned(run catalog.LiveRun) bool {
	if run.Node == "" || run.Node == s.Cluster.Self().Id { // the latter if a write has failed here
		return true
	}
	return run.Silent && !slices.ContainsFunc(s.Cluster.Members(), func(m *pb.Member) bool { return m.Id == run.Node })
}

// stopIfMoved stops a controller whose run is known to have passed to another node, and reports that.
func stopIfMoved(r *controller.Run) (moved bool) {
	moved = r.Tenure.Lost()
	if moved {
		r.Cancel(controller.ErrMoved)
	}
	return moved
}

// leaveQueue frees the place of a run whose controller has ended, and deletes its request. If that fails, review does it.
func (s *Service) leaveQueue(r *controller.Run, end controller.End) controller.End {
	ctx := context.Background()
	if r.Before != nil && r.NewestPlan() == nil { // it is on record, though this controller could not plan it
		end.Recorded = s.note(ctx, r.Tenure, end.Report) == nil
	}
	_ = r.Tenure.End(ctx)
	if r.Tenure.Lost() {
		s.Log.Info("run has passed to another node", "run", r.ID())
		if end.Lease != nil {
			_ = end.Lease.Release(ctx) // this only ends its renewals here, since the lease is the next controller's
		}
	}
	s.reviewNow()
	return end
}
