package service

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/controller"
	"github.com/reprise-flow/reprise/controller/calldesk"
	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
	"github.com/reprise-flow/reprise/workflow"
)

const maxBatchRows = 1 << 20

// Service starts a node's controllers, and answers questions about runs and saved results.
type Service struct {
	controller.Config
	// entering is held, before the mutex, while a run is entered or taken over. It guards leaving, after which none is.
	entering  sync.Mutex
	leaving   bool
	reviewDue chan struct{}

	mutex sync.Mutex
	// live holds the runs in the order of their submission.
	live []*controller.Run
	// waiting holds those that have not been admitted.
	waiting map[*controller.Run]bool
	// unrecorded holds the last reports that the catalog could not take.
	unrecorded []*pb.Report
	counts     Counts
	// lingering holds leases by run. Whoever releases one holds releasing for reading, so that Close can wait.
	lingering map[string]*lingering
	releasing sync.RWMutex
}

// New returns a service with no runs.
func New(c controller.Config) *Service {
	return &Service{Config: c, lingering: map[string]*lingering{}, waiting: map[*controller.Run]bool{}, reviewDue: make(chan struct{}, 1)}
}

func (s *Service) keeper() catalog.Keeper { return s.Lookup().Keeper() }

func (s *Service) cores() int { return machine.Cores(s.Cluster.Self(), s.Cluster.Members()) }

// accept checks a client's request, and makes of it the request for a plan alone.
func (s *Service) accept(request *pb.RunRequest) (lookup.Request, error) {
	switch {
	case request.Workers < 0 || request.Workers > workflow.MaxWorkers:
		return lookup.Request{}, pb.Invalidf("--workers must be from 1 to %d", workflow.MaxWorkers)
	case request.BatchRows < 0 || request.BatchRows > maxBatchRows:
		return lookup.Request{}, pb.Invalidf("the batch size must be from 1 to %d rows", maxBatchRows)
	case request.Verify && (request.NoCache || len(request.Force)+len(request.Retry) > 0):
		return lookup.Request{}, pb.Invalidf("--verify computes everything and changes no saved result, so it goes with neither --no-cache nor --force nor --retry")
	case request.GetMaxCalls() < 0:
		return lookup.Request{}, pb.Invalidf("--max-calls must not be negative")
	case request.Memory < 0:
		return lookup.Request{}, pb.Invalidf("--memory must not be negative")
	}
	workers := cmp.Or(int(request.Workers), min(s.cores(), workflow.MaxWorkers))
	return lookup.Request{RunRequest: request, Started: time.Now(), DefaultWorkers: workers}, nil
}

// Plan returns what a run would do now. It runs nothing and evicts nothing.
func (s *Service) Plan(ctx context.Context, request *pb.RunRequest) (*pb.Report, error) {
	accepted, err := s.accept(request)
	if err != nil {
		return nil, err
	}
	planner := lookup.NewPlanner(s.Lookup(), accepted)
	b, err := planner.Plan(ctx, nil)
	if err != nil {
		return nil, err
	}
	report := b.Report()
	warn := func(text string) { report.Warnings = append(report.Warnings, pb.Clean(text)) }
	calldesk.New(calldesk.Config{Config: s.Lookup(), Budget: s.Budget, Warn: warn}, planner, planner.Compiled).Forecast(ctx, b, report)
	if request.Explain {
		for _, line := range b.Plan.Explain() {
			report.Explanation = append(report.Explanation, pb.Clean(line))
		}
	}
	for i := 0; i < len(report.Steps) && request.Columns; i++ {
		for output, out := range report.Steps[i].Outputs {
			for _, f := range b.Plan.Steps[i].Outputs[output].Schema {
				out.Columns = append(out.Columns, &pb.Column{Name: f.Name, Type: f.Type.String()})
			}
		}
	}
	b.ReportLater(report)
	return report, nil
}

// Submit starts a run, and returns its report once it is planned. If ctx ends before that, the run is cancelled.
func (s *Service) Submit(ctx context.Context, request *pb.RunRequest) (*pb.Report, error) {
	accepted, err := s.accept(request)
	if err != nil {
		return nil, err
	}
	accepted.Run = warehouse.NewID(accepted.Started)
	r, err := s.enqueue(ctx, accepted)
	if err != nil {
		return nil, err
	}
	first, err := r.Next(ctx, 0)
	switch {
	case err != nil:
		r.Cancel(nil)
		<-r.Done()
		return nil, err
	case len(first.Steps) > 0:
		return first, nil
	case first.Failure != nil:
		return nil, first.Failure
	}
	return nil, context.Canceled
}

// MemberLeft tells the live runs that a node is gone.
func (s *Service) MemberLeft(m *pb.Member) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, r := range s.live {
		r.MemberLeft(m.Id)
	}
	s.reviewNow()
}

// PlanOf returns a revision of the compiled plan of a live run that has been planned.
func (s *Service) PlanOf(id string, revision int32) *plan.Plan {
	if r := s.find(id); r != nil {
		return r.Plan(revision)
	}
	return nil
}

// Calls serves a step of a live run.
func (s *Service) Calls(ctx context.Context, request *pb.CallsRequest) (*pb.CallsReply, error) {
	r := s.find(request.Run)
	if r == nil {
		return nil, pb.Unavailablef("the run has ended")
	}
	return r.Desk.Serve(ctx, request)
}

// Relief returns what makes room on a full disk for one of a run's writes. Results of users' code go only for a write
// that is essential, and only if this node controls the run and so can warn of that.
func (s *Service) Relief(id string, essential bool) disk.Relief {
	if r := s.find(id); r != nil {
		return r.Relief(essential)
	}
	return s.keeper().Relief(nil)
}
