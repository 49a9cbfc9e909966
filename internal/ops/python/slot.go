package python

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/remember"
)

// seat is a pool's place for one process, which is started when it is first needed.
type seat struct {
	mutex   sync.Mutex
	process *process
}

// occupy returns the seat's process.
func (s *seat) occupy(launch func() (*process, error)) (_ *process, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.process == nil {
		s.process, err = launch()
	}
	return s.process, err
}

// vacate takes a process out of the seat, or for nil any. It returns nil if that was not there.
func (s *seat) vacate(only *process) (taken *process) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if only == nil || only == s.process {
		taken, s.process = s.process, nil
	}
	return taken
}

// slot makes one call at a time. With `concurrency`, many share a seat.
type slot struct {
	*seat
	pace pace
	// twin marks a second slot of a seat whose process takes one call at a time, so that the next is already in the pipe when one
	// ends.
	twin bool
}

// progress is how far a call has got.
type progress struct {
	// process is the one that was to make it, if any, and called says that the function has been given the rows.
	process *process
	called  bool
	// consumed counts the rows that it got through, once it has ended, and took is the time of those.
	consumed int
	took     time.Duration
	// last holds the outcomes that came with its end.
	last remember.Results
}

// serve has a slot work on a piece, and then frees it.
func (p *pool) serve(s *slot, given piece) {
	j := given.job
	a := &answer{pool: p, piece: given}
	var got progress
	err := p.failureBefore(given)
	if err == nil {
		err = ops.Guard(func() error { return a.run(s, &got) })
	}
	// A piece that was stopped before its call leaves the process alone, since the calls of other slots may be under way in it.
	withdrawn := !got.called && j.context.Err() != nil
	_, alive := errors.AsType[raised](err)
	// Where it can, a function that has failed goes on in a new process.
	if err != nil && got.process != nil && !withdrawn && (!alive || p.excuses() && !p.call.concurrent()) {
		s.vacate(got.process)
		got.process.close()
	}
	if err := a.keep(got); err != nil && j.context.Err() == nil {
		p.halt(j, err)
	}
	p.mutex.Lock()
	if p.active--; p.active == 0 && p.halted != nil {
		p.wakeHalted()
	}
	p.mutex.Unlock()

	consumed := got.consumed
	if err != nil {
		consumed = a.settleFailure(got, err)
	} else {
		a.end(consumed, got.last)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if consumed < len(a.rows) && j.context.Err() == nil {
		p.requeue(piece{j, a.rows[consumed:]})
	}
	p.free(s, consumed == j.rows.Rows)
	p.dispatch()
	j.finish(consumed)
}

// keep has the outcomes of the rows that a call got through remembered.
func (a *answer) keep(got progress) error {
	a.env.Tally(ops.Tally{Called: got.consumed})
	rows := a.rows[:got.consumed]
	if a.size > remember.LargestCall {
		return a.job.lookup.Release(rows)
	}
	return a.job.lookup.Keep(remember.Call{Rows: rows, Joint: a.call.joint(), Parts: a.parts}, got.took)
}

// requeue has some rows be the next that a slot takes, unless their job is interrupted. The caller holds the lock.
func (p *pool) requeue(rest piece) {
	if rest.job.interrupted {
		rest.job.returned = append(rest.job.returned, rest)
	} else {
		p.waiting = slices.Insert(p.waiting, 0, rest)
	}
}

// free makes a slot idle. While it is the pool's only slot and takes whole batches, it also gets a twin. The caller
// holds the lock.
func (p *pool) free(s *slot, whole bool) {
	if p.reserve > 0 && whole && !p.twinned {
		p.twinned = true
		p.idle = append(p.idle, &slot{seat: s.seat, pace: s.pace, twin: true})
	}
	if !s.twin || p.reserve > 0 {
		p.idle = append(p.idle, s)
	}
}

// run makes one call, and passes on all of its replies but the last.
func (a *answer) run(s *slot, got *progress) (err error) {
	j := a.job
	slow := time.AfterFunc(slowLoad, a.recruit)
	defer slow.Stop()
	if got.process, err = s.occupy(a.launch); err != nil {
		return err
	}
	if err := got.process.load(j.context); err != nil {
		return err
	}
	slow.Reset(slowCall)
	began := time.Now()
	replies, err := got.process.give(j.calls, pick(j.given, a.rows), true)
	if err != nil {
		return err
	}
	got.called = true
	for {
		r, err := got.process.receive(j.calls, replies)
		if err != nil {
			return err
		}
		got.took += time.Since(began)
		if r.failure != nil {
			got.consumed = r.consumed
			return r.failure
		}
		if r.last {
			got.consumed, got.last = r.consumed, a.outcomesOf(r.rows)
			break
		}
		a.pass(a.outcomesOf(r.rows))
		began = time.Now()
	}
	s.pace.learn(got.consumed, got.took)
	if a.busy.Add(int64(got.took)) > int64(longWork) {
		a.recruit()
	}
	return nil
}
