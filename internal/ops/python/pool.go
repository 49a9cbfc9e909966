package python

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/remember"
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

// threadsPerProcess is how many concurrent calls a process takes before another is started, if there are workers for it.
const threadsPerProcess = 32

// pool holds a node's Python processes for a row or batch function, at most one for each worker. A batch arrives at
// only one worker, which shares it out in pieces among all idle slots and emits their results.
type pool struct {
	call *call
	env  ops.Env
	// tables is set before any worker takes rows.
	tables *tables
	// memo is set by the first worker that gets rows, unless that has failed with unopened.
	opening  sync.Once
	memo     *remember.Memo
	unopened error
	// threads is how many calls each process takes at once.
	threads int

	mutex   sync.Mutex
	seats   []*seat
	waiting []piece
	// idle has the most recently used slot last, so that a process starts only when the others are busy.
	idle []*slot
	// active counts the calls under way.
	active int
	// reserve counts the slots that have not been added yet, and busy is the total time of all calls, in nanoseconds.
	reserve int
	busy    atomic.Int64
	twinned bool
	// failure is nil unless a call has failed and a limit below may not need its rows. failedAt is the earliest such place.
	failure  error
	failedAt vec.Position
	// halted is nil unless the step is to fail, once no call is active or it is impatient. wakeHalted wakes a worker to do so.
	halted     error
	impatient  bool
	patience   *time.Timer
	wakeHalted func()
	// open counts the workers that have begun and are not closed, and finished those that have read all of their input.
	open, closed, finished int
}

func (c *call) startPool(env ops.Env) ops.Factory {
	p := &pool{call: c, env: env, threads: 1}
	// A call that fails would take its twin's with it, whose rows a limit may need.
	p.twinned = env.Defers(vec.MissingRows)
	if c.Concurrency == nil {
		p.addSlots(1, 1)
		p.reserve = env.Workers - 1
	} else {
		slots := env.Share.Count(int(*c.Concurrency))
		p.addSlots(slots, min(env.Workers, (slots+threadsPerProcess-1)/threadsPerProcess))
	}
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

// addSlots adds idle slots, which share some new seats evenly. The caller holds the lock, or is alone.
func (p *pool) addSlots(slots, seats int) {
	for i := range seats {
		s := &seat{}
		p.seats = append(p.seats, s)
		own := (slots + seats - 1 - i) / seats
		if own > 1 {
			p.threads = max(p.threads, own)
		}
		for range own {
			p.idle = slices.Insert(p.idle, 0, &slot{seat: s, pace: p.call.newPace()})
		}
	}
}

// launch starts one of the pool's processes.
func (p *pool) launch() (*process, error) {
	return p.call.launch(p.env, manner{pooled: true, threads: p.threads, asks: p.memo.Limited, tables: p.tables})
}

// member is a worker of a pool. The last to close kills the processes that are left.
type member struct {
	ops.Processor
	pool *pool
}

func (m member) Close() {
	m.Processor.Close()
	p := m.pool
	var memo *remember.Memo
	var patience *time.Timer
	var awaitsOthers bool
	processes, _ := p.takeIf(func() bool {
		p.closed++
		if p.open--; p.open == 0 {
			memo, patience, awaitsOthers = p.memo, p.patience, p.closed == p.finished
		}
		return p.open == 0
	})
	for _, process := range processes {
		process.close()
	}
	if patience != nil {
		patience.Stop()
	}
	memo.Leave(awaitsOthers)
}

// takeIf takes the processes out of their seats, if a condition holds under the lock.
func (p *pool) takeIf(condition func() bool) (taken []*process, holds bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !condition() {
		return nil, false
	}
	for _, s := range p.seats {
		if process := s.vacate(nil); process != nil {
			taken = append(taken, process)
		}
	}
	return taken, true
}

func (p *pool) work(t *ops.Task) error {
	if err := p.shareTables(t); err != nil {
		return err
	}
	f := &feeder{pool: p, task: t, results: make(chan result, p.threads)}
	defer func() { f.withdraw(f.jobs...) }()
	opened := false
	err := t.Read(func(rows *vec.Batch) error {
		if rows.Rows > 0 && !opened {
			opened = true
			if err := t.Beside(p.openMemo); err != nil {
				return err
			}
		}
		return f.take(rows)
	})
	if err == nil {
		err = f.attend(nil)
	}
	if err != nil {
		return err
	}
	processes, last := p.takeIf(func() bool {
		p.finished++
		return p.finished == p.env.Workers
	})
	return t.Beside(func(ctx context.Context) error {
		var all errgroup.Group
		for _, process := range processes {
			all.Go(func() error { return process.finish(ctx) })
		}
		if err := all.Wait(); err != nil || !last || p.memo == nil {
			return err
		}
		return p.memo.Finish()
	})
}

func (p *pool) openMemo(ctx context.Context) error {
	p.opening.Do(func() {
		memo, err := remember.Open(ctx, p.env, p.call.calls, p.tables.salt())
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.memo, p.unopened = memo, err
	})
	return p.unopened
}

// recruit adds the slots in reserve to the pool.
func (p *pool) recruit() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(s *slot) bool { return s.twin })
	p.addSlots(p.reserve, p.reserve)
	p.reserve = 0
	p.dispatch()
}

// enqueue has the rows of a piece called for, after those that wait already.
func (p *pool) enqueue(rows piece) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch j := rows.job; {
	case len(rows.rows) == 0, j.context.Err() != nil:
	case j.interrupted:
		j.returned = append(j.returned, rows)
	default:
		p.waiting = append(p.waiting, rows)
		p.dispatch()
	}
	rows.job.looked.Store(true)
	rows.job.wake()
}

// unqueue takes a job's pieces from those that wait. The caller holds the lock.
func (p *pool) unqueue(j *job) (pieces []piece) {
	p.waiting = slices.DeleteFunc(p.waiting, func(w piece) bool {
		if w.job == j {
			pieces = append(pieces, w)
		}
		return w.job == j
	})
	return pieces
}

// dispatch gives waiting rows to idle slots, unless the run is paused or the step has failed. The caller holds the lock.
func (p *pool) dispatch() {
	for len(p.waiting) > 0 && len(p.idle) > 0 && p.halted == nil && !p.waiting[0].job.paused() {
		s := p.idle[len(p.idle)-1]
		next := p.waiting[0]
		p.idle = p.idle[:len(p.idle)-1]
		count := min(len(next.rows), s.pace.rows)
		if p.call.joint() {
			count = runLength(next.rows[:count])
		}
		next.rows, p.waiting[0].rows = next.rows[:count], next.rows[count:]
		if len(p.waiting[0].rows) == 0 {
			p.waiting = p.waiting[1:]
		}
		p.active++
		next.job.running.Go(func() { p.serve(s, next) })
	}
}
