package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// verifyTimeout limits the search for a changed source after a failure, which a busy server could drag out for minutes.
const verifyTimeout = 30 * time.Second

// warehouseError is a failure to read or write a stored result. Other nodes may not have it, so unless this is the
// controller's node, the region is tried again without this one.
type warehouseError struct {
	doing string
	cause error
}

func (e warehouseError) Error() string { return e.doing + ": " + e.cause.Error() }
func (e warehouseError) Unwrap() error { return e.cause }

// report tells the controller that the region has failed on this node.
func (f *fragment) report(failure *pb.RegionFailed) {
	failure.Ref = f.order.Ref
	f.tell(&pb.NewsItem{Event: &pb.NewsItem_Failed{Failed: failure}})
}

// withNode adds the node's name to an error, if the node is in a cluster.
func (f *fragment) withNode(err error) error {
	if f.Exchange == nil {
		return err
	}
	return fmt.Errorf("on node %s: %w", f.Self.Name, err)
}

// failureOf names the step that an error belongs to: that of a stage, unless the error has come to it as a fault.
func (f *fragment) failureOf(s *stage, err error) *pb.Failure {
	if deferred, ok := errors.AsType[deferredError](err); ok {
		return deferred.failure
	}
	failure := pb.FailureOf(fmt.Errorf("%s: %w", s.step.Where, f.withNode(err)))
	failure.Step = s.step.ID
	return failure
}

// origin returns the stage whose step failed, or the one that raised its fault if that step ran in an earlier region.
func (f *fragment) origin(m failed) *stage {
	if deferred, ok := errors.AsType[deferredError](m.err); ok {
		for _, s := range f.stages {
			if s.task != nil && s.step.ID == deferred.failure.Step {
				return s
			}
		}
	}
	return m.stage
}

// giveUp stops the fragment for an error that belongs to no step.
func (f *fragment) giveUp(ctx actor.Context, err error) {
	f.stop(ctx)
	f.report(&pb.RegionFailed{Failure: pb.FailureOf(f.withNode(err))})
}

// fail stops the fragment for a step's error, and tells the controller the cause. Only the first failure is reported.
func (f *fragment) fail(ctx actor.Context, m failed) {
	if f.stopping {
		return
	}
	observed := f.observed(f.origin(m), nil)
	f.stop(ctx)
	// A source that changed under its reader can make any step fail, and is then the real cause.
	verifying, cancel := context.WithTimeout(context.Background(), verifyTimeout)
	defer cancel()
	for _, s := range f.stages {
		if errors.Is(m.err, source.ErrChanged) {
			break
		}
		if err := s.verifySources(verifying); errors.Is(err, source.ErrChanged) {
			m = failed{s, err}
		}
	}
	failure := &pb.RegionFailed{Failure: f.failureOf(m.stage, m.err), Observed: observed}
	if errors.Is(m.err, warehouse.ErrDamaged) {
		failure.DamagedLocation = m.stage.reads
		if replayed, ok := errors.AsType[slicesError](m.err); ok {
			failure.DamagedLocation = replayed.location
		}
	} else if errors.Is(m.err, ops.ErrStartAgain) {
		failure.Lost = true
	} else if errors.Is(m.err, ops.ErrNeedsAllRows) {
		failure.NeedsAllRows = true
	} else if _, stored := errors.AsType[warehouseError](m.err); stored && f.order.Job != nil {
		failure.Lost = true
		failure.UnfitMember = f.Self.Id
	}
	f.report(failure)
}
