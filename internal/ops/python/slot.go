package python

import (
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
)

// slot is a pool's place for one process, which is started when the slot gets its first piece.
type slot struct {
	process *process
	pace    pace
	// twin marks a second slot that shares another's process, so that the next call is already in the pipe when one
	// ends.
	twin bool
}

// piece is the rows [from, to) of a job.
type piece struct {
	job      *job
	from, to int
}

// progress is how far a call has got.
type progress struct {
	// called says that the function has been given the rows, and parts counts the replies that have been delivered.
	called bool
	parts  int
	// consumed counts the rows that it got through, once it has ended.
	consumed int
}

// serve has a slot work on a piece, and then frees it.
func (p *pool) serve(s *slot, given piece) {
	j := given.job
	var got progress
	err := p.failureBefore(given)
	if err == nil {
		err = ops.Guard(func() error { return p.run(s, given, &got) })
		if err != nil && s.process != nil {
			s.process.close()
			s.process = nil
		}
	}
	consumed := got.consumed
	if err != nil {
		consumed = p.settleFailure(&given, got, err)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	given.from += consumed
	if given.from < given.to {
		p.requeue(given)
	}
	p.waiting = slices.DeleteFunc(p.waiting, func(w piece) bool { return w.job.context.Err() != nil })
	p.free(s, consumed == j.rows.Rows)
	p.dispatch()
	j.left.Add(-int64(consumed))
	j.wake()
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
		p.idle = append(p.idle, &slot{process: s.process, pace: s.pace, twin: true})
	}
	if !s.twin || p.reserve > 0 && s.process != nil {
		p.idle = append(p.idle, s)
	}
}

// run makes one call.
func (p *pool) run(s *slot, given piece, got *progress) (err error) {
	j := given.job
	slow := time.AfterFunc(slowLoad, p.recruit)
	defer slow.Stop()
	if s.process == nil {
		if s.process, err = p.call.launch(p.env); err != nil {
			return err
		}
	}
	if err := s.process.load(j.context); err != nil {
		return err
	}
	slow.Reset(slowCall)
	began := time.Now()
	held := time.Duration(0)
	replies, err := s.process.give(j.context, j.rows.Slice(given.from, given.to), true)
	if err != nil {
		return err
	}
	got.called = true
	var r reply
	for ; !r.last; got.parts++ {
		if r, err = s.process.receive(j.context, replies); err != nil {
			return err
		}
		r.rows.Span = j.span(given.from, given.from+max(r.consumed, 1)).Part(got.parts, r.last)
		received := time.Now()
		if err := j.deliver(r.rows); err != nil {
			return err
		}
		held += time.Since(received)
	}
	took := time.Since(began) - held
	s.pace.learn(r.consumed, took)
	if p.busy.Add(int64(took)) > int64(longWork) {
		p.recruit()
	}
	got.consumed = r.consumed
	return nil
}
