package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-flow/reprise/controller"
	"github.com/reprise-flow/reprise/controller/lookup"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// maxLosses is how many controllers a run may lose and still go on. It may be the run itself that kills them.
const maxLosses = 2

// takeOver goes on with a run that has no controller, or ends it, unless another node is quicker. The run is planned again with
// its id, its start and its newest settings, and so reuses what it has saved. The caller holds entering.
func (s *Service) takeOver(ctx context.Context, abandoned catalog.LiveRun, ahead int) error {
	self := s.Cluster.Self()
	tenure, left, err := s.Catalog.TakeOver(ctx, abandoned, self.Id)
	if tenure == nil {
		return err
	}
	// The last controller can no longer write, so this is its last word.
	run, err := s.Catalog.Run(ctx, abandoned.ID)
	if err != nil {
		return err
	}
	if run == nil || run.Report.State != pb.RunState_RUN_STATE_RUNNING {
		return tenure.End(ctx) // it was never planned, so that nobody knows its id, or it has ended
	}
	if last := s.unrecordedEnd(abandoned.ID); last != nil {
		return s.end(ctx, tenure, last)
	}
	report := run.Report
	cause := fmt.Sprintf("node %s, which controlled the run, was lost", report.Controller.GetName())
	if abandoned.Node == "" {
		cause = fmt.Sprintf("node %s, which controlled the run, was shut down", report.Controller.GetName())
	}
	report.Version = controller.FirstVersion(tenure)
	report.Log = nil
	stopSteps(report)
	if left.Cancelled {
		return s.end(ctx, tenure, ended(report, nil))
	}
	request, err := s.inheritedRequest(report, left)
	if err != nil {
		s.Log.Warn("run is given up", "run", report.Run, "cause", err)
		return s.end(ctx, tenure, ended(report, fmt.Errorf("%s, and no other node takes it over: %w. If you submit it again, what had finished is reused", cause, err)))
	}
	request.Term = tenure.Term()
	report.Controller = self
	report.Takeovers++
	report.Warnings = append(report.Warnings, fmt.Sprintf("%s, and node %s took it over", cause, self.Name))
	if err := s.note(ctx, tenure, report); err != nil {
		return err
	}
	s.Log.Warn("run is taken over", "run", report.Run, "cause", cause)
	s.start(request, controller.Succession{Tenure: tenure, Before: report}, ahead)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.counts.TakenOver++
	return nil
}

// inheritedRequest returns the request with which a run goes on, or why it must not.
func (s *Service) inheritedRequest(report *pb.Report, left catalog.Inheritance) (lookup.Request, error) {
	if left.Unrepeatable != "" {
		return lookup.Request{}, errors.New(left.Unrepeatable)
	}
	if left.Losses > maxLosses {
		return lookup.Request{}, fmt.Errorf("it has lost %d controllers, and may be what kills them, as by using up their memory", left.Losses)
	}
	asked, err := s.UnsealRequest(report.Run, left.Request)
	if err != nil {
		return lookup.Request{}, fmt.Errorf("its request cannot be read, since %w", err)
	}
	request, err := s.accept(asked)
	request.Run = report.Run
	request.Started = time.Unix(0, report.StartedUnixNanos)
	return request, err
}

// note replaces the recorded report of a run that this node has the tenure of.
func (s *Service) note(ctx context.Context, tenure *catalog.Tenure, report *pb.Report) error {
	run, err := s.Catalog.Run(ctx, report.Run)
	if run == nil {
		return err
	}
	run.Report = report
	return noteRun(ctx, tenure.Catalog(), *run)
}

// end records the last report of a run that has no controller, and takes it out of the queue.
func (s *Service) end(ctx context.Context, tenure *catalog.Tenure, last *pb.Report) error {
	if err := s.note(ctx, tenure, last); err != nil {
		return err
	}
	return tenure.End(ctx)
}
