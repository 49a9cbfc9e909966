package worker

import (
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// stage is a group of workers that do one job in a region: they run a step, or read one of its stored inputs.
type stage struct {
	step *plan.Step
	// running is the step that the processors were last started for, which an update may have replaced.
	running atomic.Pointer[plan.Step]
	// task is nil for readers, and reads is then the location that they read.
	task  *pb.StepTask
	reads string

	// workers holds those of all nodes, so that every fragment numbers them in the same way. Only the local
	// ones are spawned, and have routes and channels.
	workers, local []*worker
	// share says which part of a source or stored input this node reads.
	share ops.Share
	// env is what the step's processors are started with. Only the fragment's actor touches it.
	env ops.Env
	// dealerFor is set if the step is shuffled. Any worker that sends to it may call it.
	dealerFor func(input int) ops.Dealer
	// tuning holds the step's newest Tuning, as the bits of a float64.
	tuning atomic.Uint64
	// sources holds the step's files as this node found them, once it has begun to read.
	sources atomic.Pointer[adopted]
	// verified says that they were unchanged once all local workers had read them.
	verified atomic.Bool
	// recorder is nil unless the step's code is observed.
	recorder *observe.Recorder
	calls    callCounts
	// unfinished counts the local workers that have not finished.
	unfinished atomic.Int32
	// satisfied counts the local workers that want no more input.
	satisfied atomic.Int32
	// upstream holds the stage that sends to each of the step's inputs.
	upstream []*stage
	// links counts the links from its outputs within the region.
	links int
	// worked is the nanoseconds that the local workers have spent in pieces of work.
	worked atomic.Int64
	// copyBudget is nil unless one of the step's ports is a copy that must pay for its bytes.
	copyBudget *copyBudget
	// filterPaths is set for a source. It holds the stages whose rows its runtime filters reduce, itself included.
	filterPaths []*stage
	// thinned says that a runtime filter has dropped rows that this stage would otherwise have given.
	thinned atomic.Bool
	// untouched says that the stage's writer has left its file as it was.
	untouched atomic.Bool
	// space is the stage's memory and spill files. It is closed when unreleased, the count of local workers that may
	// still use it, reaches zero.
	space      *spill.Space
	unreleased atomic.Int32
}

// starter makes what a step's local workers share, and returns the factory of their processors. That may take long or
// fail, so it is left to the first worker that needs it.
type starter func() (ops.Factory, error)

func (f *fragment) starter(s *stage, step *plan.Step) starter {
	env := s.env
	if step.Observed {
		env.Desk = f.deskOf(s, step)
		env.Tally = s.calls.add
	}
	s.running.Store(step)
	if s.isShuffled() {
		started := sync.OnceValues(func() (ops.Factory, func(int) ops.Dealer) { return step.Shuffle.Start(env) })
		s.dealerFor = func(input int) ops.Dealer {
			_, dealerFor := started()
			return dealerFor(input)
		}
		return func() (ops.Factory, error) {
			factory, _ := started()
			return factory, nil
		}
	}
	return sync.OnceValues(func() (ops.Factory, error) {
		if err := f.adoptSources(s); err != nil {
			return nil, err
		}
		return step.Start(env), nil
	})
}

func (s *stage) startWith(start starter) {
	for _, w := range s.local {
		w.start = start
	}
}
