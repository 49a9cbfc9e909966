package python

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// job is one batch on its way through a pool.
type job struct {
	rows *vec.Batch
	// context ends with the first error, or when the worker stops waiting.
	context context.Context
	cancel  context.CancelCauseFunc
	results chan *vec.Batch
	wake    func()
	paused  func() bool
	// left counts the rows whose results have not been delivered.
	left    atomic.Int64
	running sync.WaitGroup
	// After the job is interrupted, the rows that a call did not process go to returned, to be handed back to the
	// worker. The pool's lock guards both fields.
	interrupted bool
	returned    []piece
}

// span returns the part of the batch's span that the results of the rows [from, to) cover.
func (j *job) span(from, to int) vec.Span {
	return vec.Span{From: j.rows.Span.Part(from, false).From, To: j.rows.Span.Part(to-1, to == j.rows.Rows).To}
}

// deliver hands result rows to the worker. It blocks while the worker is behind, which in turn holds back a Python
// generator.
func (j *job) deliver(rows *vec.Batch) error {
	select {
	case j.results <- rows:
		j.wake()
		return nil
	case <-j.context.Done():
		return j.context.Err()
	}
}

// transform has the pool's processes call the function on a batch, and emits the results.
func (p *pool) transform(t *ops.Task, rows *vec.Batch) error {
	if rows.Rows == 0 {
		empty := vec.Empty(p.call.output, t.Wanted[0])
		empty.Span = rows.Span
		empty.Faults = rows.Faults
		return t.Send(0, empty)
	}
	j := &job{rows: rows, results: make(chan *vec.Batch, 1), wake: t.Wake, paused: t.Paused}
	j.context, j.cancel = context.WithCancelCause(t.Context)
	j.left.Store(int64(rows.Rows))
	defer p.withdraw(j)
	p.mutex.Lock()
	p.waiting = append(p.waiting, piece{j, 0, rows.Rows})
	p.mutex.Unlock()

	for {
		if t.Interrupted() {
			p.putBack(t, j)
		}
		p.mutex.Lock()
		p.dispatch() // needed on the first pass, and again after a pause
		p.mutex.Unlock()
		var err error
		switch done := j.left.Load() == 0; {
		case len(j.results) > 0:
			err = t.Send(0, <-j.results)
		case done:
			return nil
		case j.context.Err() != nil && !p.abandoned.Load(): // in an abandoned pool, the error may only be that a shared process was killed
			return context.Cause(j.context)
		default:
			err = t.Wait()
		}
		if err != nil {
			return err
		}
	}
}

// putBack returns to the worker the rows of a job that no process has been given.
func (p *pool) putBack(t *ops.Task, j *job) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	j.interrupted = true
	p.waiting = slices.DeleteFunc(p.waiting, func(w piece) bool {
		if w.job == j {
			j.returned = append(j.returned, w)
		}
		return w.job == j
	})
	for _, w := range j.returned {
		t.PutBack(w.from, w.to, j.span(w.from, w.to))
		j.left.Add(int64(w.from - w.to))
	}
	j.returned = nil
}

// withdraw stops what is left of a job, and waits until no slot works on it.
func (p *pool) withdraw(j *job) {
	if j.left.Load() > 0 {
		p.abandoned.Store(true)
	}
	j.cancel(nil)
	p.mutex.Lock()
	p.waiting = slices.DeleteFunc(p.waiting, func(w piece) bool { return w.job == j })
	p.mutex.Unlock()
	j.running.Wait()
}
