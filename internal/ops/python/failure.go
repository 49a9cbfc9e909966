package python

import (
	"errors"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/remember"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds what a pool does when a call fails. Usually that ends the step. But the row may be set aside. Or, if only
// limits read the step, they may have their rows before the one that failed: the pool then emits a fault in that row's place, and
// goes on with earlier rows.

// failureGrace is how long a step that has failed waits for costly calls that are under way, so that they are remembered.
const failureGrace = 30 * time.Second

// raised is a failure of a call that has left its process able to go on.
type raised struct {
	error
	// summary is the last line of an exception in the user's code, and "" for any other failure.
	summary string
}

func (r raised) Unwrap() error { return r.error }

// explainRaised reads the payload of frameRaised.
func (p *process) explainRaised(payload string) raised {
	summary, description, _ := strings.Cut(payload, "\x00")
	if refusal := p.refusal.Load(); description == "" && refusal != nil {
		return raised{error: *refusal}
	}
	return raised{p.explain(description), p.call.unkeyed().Redact(summary)}
}

// halt ends the step with an error, unless it has one already. No further call begins.
func (p *pool) halt(j *job, cause error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.halted == nil {
		p.halted = cause
		p.impatient = !p.memo.Costly()
		p.wakeHalted = j.wake
		p.patience = time.AfterFunc(failureGrace, func() {
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.impatient = true
			j.wake()
		})
	}
	j.wake()
}

// failureBefore returns the error of a row that comes before a piece, or nil. Nothing can use the piece's results then.
func (p *pool) failureBefore(given piece) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.failure == nil || given.job.span(given.rows[:1]).From.Compare(p.failedAt) < 0 {
		return nil
	}
	return p.failure
}

// excuses reports whether a limit below may do without a row that fails.
func (p *pool) excuses() bool { return p.env.Defers(vec.MissingRows) && !p.call.setsAside() }

// settleFailure takes the error of a call that got through some rows before, and returns how many of the piece's rows need no further one.
//
// A row function tells which row is the bad one. A batch function cannot, so it is called again for each half: the piece becomes
// the first, and the second is queued.
func (a *answer) settleFailure(got progress, cause error) (consumed int) {
	j := a.job
	exception, _ := errors.AsType[raised](cause)
	_, refused := errors.AsType[remember.Refusal](cause)
	setsAside := a.call.setsAside() && exception.summary != ""
	switch {
	case j.context.Err() != nil:
		return 0
	case !setsAside && !a.excuses():
		a.halt(j, cause)
		return 0
	case a.call.Mode == byBatch && got.called && a.given == 0 && len(a.rows) > 1 && !refused:
		middle := len(a.rows) / 2
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.requeue(piece{j, a.rows[middle:]})
		a.rows = a.rows[:middle]
		return 0
	case setsAside:
		failure := remember.Results{Failed: a.rows[got.consumed:][:1], Errors: []string{exception.summary}}
		if err := j.lookup.Keep(remember.Call{Rows: failure.Failed, Parts: []remember.Results{failure}}, 0); err != nil {
			a.halt(j, err)
		}
		a.env.Tally(ops.Tally{Called: 1, SetAside: 1})
		a.end(got.consumed+1, failure)
		return got.consumed + 1
	}
	at := a.miss(max(got.consumed, a.open), cause)
	if err := j.lookup.Release(a.rows[got.consumed:]); err != nil {
		a.halt(j, err)
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.failure == nil || at.Compare(a.failedAt) < 0 {
		a.failure, a.failedAt = cause, at
	}
	return len(a.rows)
}
