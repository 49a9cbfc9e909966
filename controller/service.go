package controller

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/operator"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/workflow"
)

const (
	defaultBatchRows = 8192
	maxBatchRows     = 1 << 20
)

// Config is what a node gives its controllers.
type Config struct {
	System    *actor.System
	Warehouse *storage.Warehouse
	Catalog   *storage.Catalog
	Registry  *operator.Registry
	// Node is the node's name, and Workers the count for requests that name none.
	Node    string
	Workers int
}

// Service starts a node's controllers, and answers questions about earlier runs and saved results.
type Service struct {
	Config
	mutex  sync.Mutex
	live   map[string]*Run
	closed bool
}

// NewService returns a service with no runs.
func NewService(c Config) *Service { return &Service{Config: c, live: map[string]*Run{}} }

func (s *Service) newPlanner(request *pb.RunRequest) (*planner, error) {
	if request.Workers < 0 || request.Workers > workflow.MaxWorkers {
		return nil, pb.Invalidf("--workers must be from 1 to %d", workflow.MaxWorkers)
	}
	if request.BatchRows < 0 || request.BatchRows > maxBatchRows {
		return nil, pb.Invalidf("the batch size must be from 1 to %d rows", maxBatchRows)
	}
	return &planner{
		Config: s.Config, request: request, started: time.Now(),
		workers:   cmp.Or(int(request.Workers), min(s.Workers, workflow.MaxWorkers)),
		batchRows: cmp.Or(request.BatchRows, defaultBatchRows),
	}, nil
}

// Plan returns what a run would do now. It runs nothing and evicts nothing.
func (s *Service) Plan(ctx context.Context, request *pb.RunRequest) (*pb.Report, error) {
	p, err := s.newPlanner(request)
	if err != nil {
		return nil, err
	}
	b, err := p.draw(ctx, nil)
	if err != nil {
		return nil, err
	}
	return b.report(), nil
}

// Submit starts a run whose workers host spawns, and returns once it is planned. If ctx ends first, it is cancelled.
func (s *Service) Submit(ctx context.Context, request *pb.RunRequest, host *actor.PID) (*Run, error) {
	p, err := s.newPlanner(request)
	if err != nil {
		return nil, err
	}
	p.run = p.started.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])
	run := &Run{system: s.System, changed: make(chan struct{}), done: make(chan struct{})}
	c := &controller{planner: p, host: host, run: run, machine: newMachine(p.run, s.Node, p.batchRows)}
	c.leave = func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.live, p.run)
	}

	s.mutex.Lock()
	if s.closed {
		s.mutex.Unlock()
		return nil, errors.New("the node is closed")
	}
	s.live[p.run], run.pid = run, s.System.Spawn(c)
	s.mutex.Unlock()

	first, err := run.Next(ctx, nil)
	if err != nil {
		run.Cancel()
		<-run.done
		return nil, err
	}
	if len(first.Steps) == 0 {
		if first.Failure != nil {
			return nil, first.Failure
		}
		return nil, context.Canceled
	}
	return run, nil
}

// PlanOf returns the compiled plan of a live run that has been planned.
func (s *Service) PlanOf(run string) *workflow.Plan {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if r := s.live[run]; r != nil {
		return r.plan.Load()
	}
	return nil
}

// Close cancels the live runs, and waits until they have ended.
func (s *Service) Close() {
	s.mutex.Lock()
	s.closed = true
	var runs []*Run
	for _, run := range s.live {
		run.Cancel()
		runs = append(runs, run)
	}
	s.mutex.Unlock()
	for _, run := range runs {
		<-run.done
	}
}
