package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/controller"
	"github.com/reprise-flow/reprise/controller/record"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

const defaultRuns = 20

// Elsewhere is the error for a live run that another node controls.
type Elsewhere struct{ Controller *pb.Member }

func (e Elsewhere) Error() string {
	return fmt.Sprintf("the run is live on node %s; add --cluster %s", e.Controller.Name, e.Controller.Address)
}

// Follow returns a run's report once it is later than the version seen, or the run has ended.
func (s *Service) Follow(ctx context.Context, request *pb.FollowRequest) (*pb.Report, error) {
	report, err := s.follow(ctx, request)
	if request.Status {
		return record.WithLogTail(report), err
	}
	if request.Seen > 0 && !controller.SameTerm(request.Seen, report.GetVersion()) {
		return report, err // the lines seen were another controller's
	}
	return record.WithLogAfter(report, request.LogSeen), err
}

func (s *Service) follow(ctx context.Context, request *pb.FollowRequest) (*pb.Report, error) {
	if r := s.find(request.Run); r != nil {
		return r.Next(ctx, request.Seen)
	}
	report, err := s.recorded(ctx, request.Run)
	if err != nil || report.State != pb.RunState_RUN_STATE_RUNNING || report.Controller == nil && request.Seen == 0 {
		return report, err
	}
	return nil, s.notHere(report)
}

// Cancel asks a run to stop, and does not wait. It does nothing to a run that has ended.
func (s *Service) Cancel(ctx context.Context, request *pb.RunName) (*pb.Nothing, error) {
	if r := s.find(request.Run); r != nil {
		r.Cancel(nil)
		if r.Tenure != nil && errors.Is(r.Tenure.NoteCancelled(ctx), catalog.ErrTakenOver) {
			return nil, controller.ErrMoved
		}
		return &pb.Nothing{}, nil
	}
	report, err := s.recorded(ctx, request.Run)
	if err == nil && report.State == pb.RunState_RUN_STATE_RUNNING {
		err = s.notHere(report)
	}
	return &pb.Nothing{}, err
}

// notHere returns the error for a request about a run that is live, but not on this node.
func (s *Service) notHere(report *pb.Report) error {
	if s.Shared() && report.Controller.GetAddress() == s.Cluster.Self().Address {
		return controller.ErrMoved // it has just left this node, or an earlier start of it, or is just arriving
	}
	if report.Controller != nil {
		return Elsewhere{report.Controller}
	}
	return pb.Invalidf("run %s was not started on a node, so it cannot be followed or steered from here", report.Run)
}

// unrecordedEnd returns the last report of a run if the catalog could not take all of it, or nil.
func (s *Service) unrecordedEnd(id string) *pb.Report {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if i := slices.IndexFunc(s.unrecorded, func(r *pb.Report) bool { return r.Run == id }); i >= 0 {
		return s.unrecorded[i]
	}
	return nil
}

// recorded returns the report of a run that is not live on this node.
func (s *Service) recorded(ctx context.Context, id string) (*pb.Report, error) {
	if last := s.unrecordedEnd(id); last != nil {
		return last, nil
	}
	run, err := s.Catalog.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	if run == nil {
		return nil, pb.Invalidf("there is no run %q in the warehouse %s", id, s.Warehouse)
	}
	return s.failIfOrphaned(ctx, *run, s.prober(ctx))
}

// Runs lists a workflow's runs.
func (s *Service) Runs(ctx context.Context, request *pb.RunsRequest) (*pb.RunList, error) {
	_, ledger, err := s.ledgerOf(ctx, request.Document)
	if err != nil {
		return nil, err
	}
	answers := s.prober(ctx)
	records, err := ledger.Runs(ctx, int(min(cmp.Or(max(request.Limit, 0), defaultRuns), catalog.KeptRuns)))
	list := &pb.RunList{}
	for i := 0; i < len(records) && err == nil; i++ {
		var report *pb.Report
		if r := s.find(records[i].Report.Run); r != nil && !r.Tenure.Lost() {
			report, err = r.Next(ctx, 0)
		} else {
			report, err = s.failIfOrphaned(ctx, records[i], answers)
		}
		list.Runs = append(list.Runs, record.WithLogAfter(report, math.MaxInt64-1))
	}
	return list, err
}

// FailOrphans records as failed every unfinished run whose controller's node is gone, and that no node can take over.
func (s *Service) FailOrphans(ctx context.Context) error {
	records, err := s.Catalog.Unfinished(ctx)
	answers := s.prober(ctx)
	for _, run := range records {
		_, failure := s.failIfOrphaned(ctx, run, answers)
		err = errors.Join(err, failure)
	}
	return err
}

// prober returns a function like Cluster.Answers that asks each member only once.
func (s *Service) prober(ctx context.Context) func(*pb.Member) bool {
	known := map[string]bool{}
	return func(m *pb.Member) bool {
		if _, asked := known[m.Id]; !asked {
			known[m.Id] = s.Cluster.Answers(ctx, m)
		}
		return known[m.Id]
	}
}

// Standing returns an error if another node has taken over or given up on a run that this one controls.
func (s *Service) Standing(ctx context.Context, id string) error {
	if s.Shared() {
		r := s.find(id)
		if r == nil {
			return catalog.ErrTakenOver
		}
		return r.Tenure.Check(ctx)
	}
	return record.Standing(ctx, s.Catalog, id)
}

// failIfOrphaned returns a recorded run's report, as failed if its controller is gone. In a cluster that means that its node
// does not answer; this is recorded, and so final. Otherwise it means that its lease has lapsed, which is not recorded,
// since a process that only slept may yet finish. A run in a shared queue is left to the node that takes it over.
func (s *Service) failIfOrphaned(ctx context.Context, run catalog.Run, answers func(*pb.Member) bool) (*pb.Report, error) {
	node := run.Report.Controller
	if run.Report.State != pb.RunState_RUN_STATE_RUNNING || node != nil && node.Id == s.Cluster.Self().Id {
		return run.Report, nil
	}
	isAlive := s.Catalog.Leased
	if node != nil {
		isAlive = s.Catalog.IsLive
	}
	if alive, err := isAlive(ctx, run.Report.Run); alive || err != nil || node != nil && answers(node) {
		return run.Report, err
	}
	// The node may have recorded the end of the run just before it left.
	latest, err := s.Catalog.Run(ctx, run.Report.Run)
	if err != nil || latest == nil {
		return run.Report, err
	}
	report := latest.Report
	if report.State != pb.RunState_RUN_STATE_RUNNING {
		return report, nil
	}
	report.Version++
	stopSteps(report)
	if node == nil {
		return ended(report, errors.New("the run's process was killed or has stopped; run it again, and what had finished is reused")), nil
	}
	ended(report, fmt.Errorf("node %s, which controlled the run, was lost; submit it again, and what had finished is reused", node.Name))
	s.Log.Warn("run is orphaned", "run", report.Run, "controller", node.Name)
	return report, noteRun(ctx, s.Catalog, *latest)
}

// stopSteps marks the running steps in the report of a run whose controller is gone as stopped.
func stopSteps(report *pb.Report) {
	for _, step := range report.Steps {
		if step.State == pb.StepState_STEP_STATE_RUNNING {
			step.State = pb.StepState_STEP_STATE_STOPPED
		}
	}
}

// ended makes a report the last of a run that has failed or, without a failure, was cancelled. It returns that report.
func ended(report *pb.Report, failure error) *pb.Report {
	report.Queued = false
	report.Paused = false
	report.State = pb.RunState_RUN_STATE_CANCELLED
	if failure != nil {
		report.State = pb.RunState_RUN_STATE_FAILED
		report.Failure = pb.FailureOf(failure)
	}
	return report
}

func noteRun(ctx context.Context, db *catalog.Catalog, run catalog.Run) error {
	change, err := catalog.NoteRun(run)
	if err != nil {
		return err
	}
	return db.Ledger(run.Report.Workflow).Apply(ctx, change)
}
