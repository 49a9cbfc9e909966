package service

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/reprise-flow/reprise/controller"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/workflow"
)

// lingerFor is how long an ended run's required outputs stay pinned, unless its client releases them first.
const lingerFor = time.Minute

// lingering is the lease of a run that has ended. It is kept so that the client can still read the run's outputs, and it
// holds all that reading one takes, so that the cost does not grow with their number.
type lingering struct {
	run, workflow, digest string
	// outputs has the required outputs of a run that completed, by their aliases.
	outputs map[string]output
	lease   *catalog.Lease
	timer   *time.Timer
	// over is closed when the run no longer lingers.
	over chan struct{}
	// holders counts the open readings that rely on the lease, and one more until the run is released. The service's mutex
	// guards it.
	holders int
}

// output is a port in a report.
type output struct {
	step *pb.StepReport
	port *pb.PortReport
}

// linger keeps the lease of a run that has ended for a while. The caller holds the mutex.
func (s *Service) linger(r *controller.Run, end controller.End) {
	release := func() { _, _ = s.Release(context.Background(), &pb.ReleaseRequest{Run: r.ID()}) }
	l := &lingering{
		run: r.ID(), workflow: r.NewestPlan().Name, digest: workflow.Digest(r.NewestPlan().Job.Document), outputs: map[string]output{},
		lease: end.Lease, timer: time.AfterFunc(lingerFor, release), holders: 1, over: make(chan struct{}),
	}
	s.lingering[l.run] = l
	if end.Report.State != pb.RunState_RUN_STATE_COMPLETED {
		return
	}
	for _, step := range end.Report.Steps {
		for _, port := range step.Outputs {
			if port.Required && port.Location != "" {
				l.outputs[port.Alias] = output{step, port}
			}
		}
	}
}

// hold finds the output that a request names in a run that lingers, and keeps that run's lease until letGo. It returns nil if
// there is no such output.
func (s *Service) hold(request *pb.ReadRequest) (*lingering, output) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if l := s.lingering[request.Run]; l != nil && l.workflow == request.Workflow {
		for _, alias := range []string{request.Port, request.Port + ".out"} {
			if out, ok := l.outputs[alias]; ok {
				l.holders++
				return l, out
			}
		}
	}
	return nil, output{}
}

// letGo ends one hold on a lease. The last one releases the lease, and reports that.
func (s *Service) letGo(ctx context.Context, l *lingering) (released bool, err error) {
	s.mutex.Lock()
	l.holders--
	released = l.holders == 0
	s.mutex.Unlock()
	if released {
		err = l.lease.Release(context.WithoutCancel(ctx))
	}
	return released, err
}

// endLingering ends the lingering of some runs, and reports whether there were any.
func (s *Service) endLingering(ctx context.Context, which func(*lingering) bool) (found bool, err error) {
	var ended []*lingering
	s.mutex.Lock()
	maps.DeleteFunc(s.lingering, func(_ string, l *lingering) bool {
		if which(l) {
			l.timer.Stop()
			close(l.over)
			ended = append(ended, l)
		}
		return which(l)
	})
	s.mutex.Unlock()
	for _, l := range ended {
		_, unreleased := s.letGo(ctx, l)
		err = errors.Join(err, unreleased)
	}
	return ended != nil, err
}

// awaitRelease returns once a run does not linger, or ctx has ended.
func (s *Service) awaitRelease(ctx context.Context, id string) {
	s.mutex.Lock()
	l := s.lingering[id]
	s.mutex.Unlock()
	if l == nil {
		return
	}
	select {
	case <-l.over:
	case <-ctx.Done():
	}
}

// Release unpins the required outputs of a run that has ended, once none of them is being read. It does nothing to a live
// run.
func (s *Service) Release(ctx context.Context, request *pb.ReleaseRequest) (*pb.Nothing, error) {
	s.releasing.RLock()
	defer s.releasing.RUnlock()
	found, err := s.endLingering(ctx, func(l *lingering) bool { return l.run == request.Run })
	if found {
		return &pb.Nothing{}, errors.Join(err, s.keeper().Tidy(ctx))
	}
	run, err := s.Catalog.Run(ctx, request.Run)
	if run == nil || run.Report.Controller == nil || run.Report.Controller.Id == s.Cluster.Self().Id {
		return &pb.Nothing{}, err
	}
	return nil, Elsewhere{run.Report.Controller}
}
