package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reprise-flow/reprise/controller"
	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// Pause returns once no row of a run moves.
func (s *Service) Pause(ctx context.Context, name *pb.RunName) (*pb.Report, error) {
	r, err := s.steerable(ctx, name.Run)
	if err != nil {
		return nil, err
	}
	return r.Pause(ctx)
}

// Resume undoes Pause.
func (s *Service) Resume(ctx context.Context, name *pb.RunName) (*pb.Report, error) {
	r, err := s.steerable(ctx, name.Run)
	if err != nil {
		return nil, err
	}
	return r.Resume(ctx)
}

// Update gives a run a workflow's settings. Once accepted, the change stands even if ctx ends before it is applied.
func (s *Service) Update(ctx context.Context, in *pb.UpdateRequest) (*pb.Updated, error) {
	r, err := s.steerable(ctx, in.Run)
	if err != nil {
		return &pb.Updated{}, err
	}
	options := s.Lookup().CompileOptions()
	options.Set = in.Set
	next, err := workflow.Revise(ctx, r.NewestPlan(), in.Document, options)
	if err == nil {
		err = s.try(ctx, r.NewestPlan(), next)
	}
	if err != nil {
		return &pb.Updated{}, err
	}
	return r.Update(ctx, next)
}

// steerable returns a run that is live on this node and has been planned, or else why there is none.
func (s *Service) steerable(ctx context.Context, id string) (*controller.Run, error) {
	if r := s.find(id); r != nil && r.NewestPlan() != nil {
		return r, nil
	}
	report, err := s.recorded(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case report.State == pb.RunState_RUN_STATE_RUNNING:
		return nil, s.notHere(report)
	}
	return nil, machine.TooLate(report)
}

// try refuses new settings that would fail the run at once. Any other refusal is the machine's.
func (s *Service) try(ctx context.Context, old, next *plan.Plan) error {
	difference, _ := old.Compare(next)
	for _, index := range difference.Steps {
		step := next.Steps[index]
		if step.Try == nil {
			continue
		}
		recorder := observe.NewRecorder(observe.NewView(ctx, step.Dir, s.Catalog), observe.Workflow{})
		if err := step.Try(ops.Env{Context: ctx, BatchRows: controller.DefaultBatchRows, Recorder: recorder, Log: func(...string) {}}); err != nil {
			return cmp.Or(ctx.Err(), machine.Refused(fmt.Errorf("%s: %w", step.Where, err)))
		}
	}
	return nil
}
