package python

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// pool is a node's processes for a row or batch function, one for each worker at most. A batch goes to only one worker,
// so that worker has all idle processes take pieces of it, and emits what they give.
type pool struct {
	call *call
	env  operator.Env

	mutex   sync.Mutex
	waiting []piece
	// idle has the most recently used slot last, so that a process starts only when the others are busy.
	idle []*slot
	// open counts the workers that have not been closed, and finished those that have read all of their input.
	open, finished int
}

// slot is the place of one process, which starts with its first piece.
type slot struct {
	process *process
	pace    pace
}

// piece is the rows [from, to) of a job.
type piece struct {
	job      *job
	from, to int
}

func (c *call) startPool(env operator.Env) operator.Factory {
	p := &pool{call: c, env: env}
	for range env.Workers {
		p.idle = append(p.idle, &slot{pace: c.newPace()})
	}
	sequential := operator.Sequential(p.work)(env)
	return func(host operator.Host) operator.Processor {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.open++
		return member{sequential(host), p}
	}
}

// member is a worker of a pool. The last to close kills the processes that are left.
type member struct {
	operator.Processor
	pool *pool
}

func (m member) Close() {
	m.Processor.Close()
	for _, process := range m.pool.takeIf(func() bool { m.pool.open--; return m.pool.open == 0 }) {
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
	for _, s := range p.idle {
		if s.process != nil {
			taken, s.process = append(taken, s.process), nil
		}
	}
	return taken
}

func (p *pool) work(t *operator.Task) error {
	if err := t.Read(func(rows *vec.Batch) error { return p.transform(t, rows) }); err != nil {
		return err
	}
	processes := p.takeIf(func() bool { p.finished++; return p.finished == p.env.Workers })
	return t.Beside(func(ctx context.Context) error {
		var all errgroup.Group
		for _, process := range processes {
			all.Go(func() error { return process.finish(ctx) })
		}
		return all.Wait()
	})
}

// dispatch gives waiting rows to idle slots. The caller holds the lock.
func (p *pool) dispatch() {
	for len(p.waiting) > 0 && len(p.idle) > 0 {
		s, next := p.idle[len(p.idle)-1], p.waiting[0]
		p.idle, next.to = p.idle[:len(p.idle)-1], min(next.to, next.from+s.pace.rows)
		if p.waiting[0].from = next.to; next.to == p.waiting[0].to {
			p.waiting = p.waiting[1:]
		}
		next.job.running.Go(func() { p.serve(s, next) })
	}
}

// serve has a slot work on a piece, and then frees it.
func (p *pool) serve(s *slot, given piece) {
	j := given.job
	var consumed int
	err := operator.Guard(func() (err error) {
		consumed, err = p.run(s, given)
		return err
	})
	if err != nil {
		if j.cancel(err); s.process != nil {
			s.process.close()
			s.process = nil
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if given.from += consumed; given.from < given.to {
		p.waiting = slices.Insert(p.waiting, 0, given)
	}
	p.waiting = slices.DeleteFunc(p.waiting, func(w piece) bool { return w.job.context.Err() != nil })
	p.idle = append(p.idle, s)
	p.dispatch()
	j.left.Add(-int64(consumed))
	j.wake()
}

// run makes one call, and returns how many of the piece's rows it got through.
func (p *pool) run(s *slot, given piece) (consumed int, err error) {
	j := given.job
	if s.process == nil {
		if s.process, err = p.call.launch(p.env); err != nil {
			return 0, err
		}
	}
	if err := s.process.load(j.context); err != nil {
		return 0, err
	}
	began, held := time.Now(), time.Duration(0)
	if err := s.process.give(j.context, j.rows.Slice(given.from, given.to), true); err != nil {
		return 0, err
	}
	var r reply
	for part := 0; !r.last; part++ {
		if r, err = s.process.receive(j.context); err != nil {
			return 0, err
		}
		r.rows.Span = j.span(given.from, given.from+max(r.consumed, 1)).Part(part, r.last)
		received := time.Now()
		if err := j.deliver(r.rows); err != nil {
			return 0, err
		}
		held += time.Since(received)
	}
	s.pace.learn(r.consumed, time.Since(began)-held)
	return r.consumed, nil
}
