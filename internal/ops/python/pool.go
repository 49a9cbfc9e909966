package python

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// A batch function may be so fast that one process keeps up, and starting more would cost more than all of its calls.
// So a pool starts with one process, and adds the others once loading the code takes slowLoad, one call takes slowCall,
// or all calls together have taken longWork.
const (
	slowLoad = 500 * time.Millisecond
	slowCall = 20 * time.Millisecond
	longWork = 2 * time.Second
)

// pool holds a node's Python processes for a row or batch function, at most one for each worker. A batch arrives at
// only one worker, which shares it out in pieces among all idle processes and emits their results.
type pool struct {
	call *call
	env  ops.Env

	mutex   sync.Mutex
	waiting []piece
	// idle has the most recently used slot last, so that a process starts only when the others are busy.
	idle []*slot
	// reserve counts the slots that have not been added yet, and busy is the total time of all calls, in nanoseconds.
	reserve int
	busy    atomic.Int64
	twinned bool
	// failure is nil unless a call has failed and a limit below may not need its rows. failedAt is the earliest such place.
	failure  error
	failedAt vec.Position
	// abandoned says that a worker has withdrawn an unfinished job, so the step is being stopped or cut short.
	abandoned atomic.Bool
	// open counts the workers that have not been closed, and finished those that have read all of their input.
	open, finished int
}

func (c *call) startPool(env ops.Env) ops.Factory {
	p := &pool{call: c, env: env, idle: []*slot{{pace: c.newPace()}}, reserve: env.Workers - 1}
	// A call that fails would take its twin's with it, whose rows a limit may need.
	p.twinned = env.Defers(vec.MissingRows)
	if c.Mode == byRow {
		p.recruit()
	}
	sequential := ops.Sequential(p.work)(env)
	return func(host ops.Host) ops.Processor {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.open++
		return member{sequential(host), p}
	}
}

// member is a worker of a pool. The last to close kills the processes that are left.
type member struct {
	ops.Processor
	pool *pool
}

func (m member) Close() {
	m.Processor.Close()
	isLast := func() bool {
		m.pool.open--
		return m.pool.open == 0
	}
	for _, process := range m.pool.takeIf(isLast) {
		process.close()
	}
}

// takeIf takes the processes out of the idle slots, if a condition holds under the lock.
func (p *pool) takeIf(condition func() bool) (taken []*process) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !condition() {
		return nil
	}
	p.dropTwin()
	for _, s := range p.idle {
		if s.process != nil {
			taken = append(taken, s.process)
			s.process = nil
		}
	}
	return taken
}

func (p *pool) work(t *ops.Task) error {
	if err := t.Read(func(rows *vec.Batch) error { return p.transform(t, rows) }); err != nil {
		return err
	}
	processes := p.takeIf(func() bool {
		p.finished++
		return p.finished == p.env.Workers
	})
	return t.Beside(func(ctx context.Context) error {
		var all errgroup.Group
		for _, process := range processes {
			all.Go(func() error { return process.finish(ctx) })
		}
		return all.Wait()
	})
}

// recruit adds the slots in reserve to the pool.
func (p *pool) recruit() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.dropTwin()
	for ; p.reserve > 0; p.reserve-- {
		p.idle = slices.Insert(p.idle, 0, &slot{pace: p.call.newPace()})
	}
	p.dispatch()
}

func (p *pool) dropTwin() { p.idle = slices.DeleteFunc(p.idle, func(s *slot) bool { return s.twin }) }

// dispatch gives waiting rows to idle slots, unless the run is paused. The caller holds the lock.
func (p *pool) dispatch() {
	for len(p.waiting) > 0 && len(p.idle) > 0 && !p.waiting[0].job.paused() {
		s := p.idle[len(p.idle)-1]
		next := p.waiting[0]
		p.idle = p.idle[:len(p.idle)-1]
		next.to = min(next.to, next.from+s.pace.rows)
		p.waiting[0].from = next.to
		if next.to == p.waiting[0].to {
			p.waiting = p.waiting[1:]
		}
		next.job.running.Go(func() { p.serve(s, next) })
	}
}
