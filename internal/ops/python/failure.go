package python

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds what a pool does when a call fails. Usually that ends the step. But if only limits read it, they may have
// their rows before the one that failed, so the pool emits a fault in that row's place and goes on with earlier rows.

// failureBefore returns the error of a row that comes before a piece, or nil. Nothing can use the piece's results then.
func (p *pool) failureBefore(given piece) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.failure == nil || given.job.span(given.from, given.to).From.Compare(p.failedAt) < 0 {
		return nil
	}
	return p.failure
}

// settleFailure takes the error of a call, and returns how many of the piece's rows need no further one.
//
// A row function has sent the results of all rows before the bad one. A batch function cannot tell which that is, so it
// is called again for each half: the piece becomes the first, and the second is queued.
func (p *pool) settleFailure(given *piece, got progress, cause error) (consumed int) {
	j := given.job
	rows := given.to - given.from
	if !p.env.Defers(vec.MissingRows) || j.context.Err() != nil {
		j.cancel(cause)
		return 0
	}
	p.mutex.Lock()
	if p.call.Mode == byBatch && got.called && got.parts == 0 && rows > 1 {
		middle := given.from + rows/2
		p.requeue(piece{j, middle, given.to})
		p.mutex.Unlock()
		given.to = middle
		return 0
	}
	span := j.span(given.from, given.to).Rest(got.parts)
	if p.failure == nil || span.From.Compare(p.failedAt) < 0 {
		p.failure = cause
		p.failedAt = span.From
	}
	p.mutex.Unlock()
	if j.deliver(ops.Missing(p.call.output, p.env.Wanted[0], span, cause)) != nil {
		return 0
	}
	return rows
}
