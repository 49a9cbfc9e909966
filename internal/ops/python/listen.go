package python

import (
	"errors"
	"time"
)

// listen sends the setup, and then handles the process's frames until reading or handling one fails.
func (p *process) listen(r *receiver, setup []byte, log func(...string)) {
	err := r.greet(log)
	if err == nil {
		err = p.sender.send(frameSetup, 0, setup, nil)
	}
	for err == nil {
		err = p.takeFrame(r)
	}
	p.doom()
}

func (p *process) takeFrame(r *receiver) error {
	h, err := r.header()
	if err != nil {
		return err
	}
	switch h.kind {
	case frameReady:
		close(p.loaded)
		return nil
	case frameRows, frameDone:
		return p.pass(r, h)
	}
	text, err := r.text(h)
	if err != nil {
		return err
	}
	if h.kind == frameFailed {
		p.fail(p.explain(text))
		p.doom()
		return nil
	}
	answer, refusal := p.watcher.take(text)
	if refusal != nil {
		p.refuse(refusal)
		return refusal
	}
	return p.sender.send(frameAnswer, answer, nil, nil)
}

// fail keeps the first cause of a process's end.
func (p *process) fail(cause error) { p.failing.Do(func() { p.failure = cause }) }

// refuse kills a process, because its code is about to do something that is not allowed.
func (p *process) refuse(cause error) {
	p.fail(cause)
	<-p.started
	p.kill()
}

// doom kills a failed process after drainTime, which gives it a chance to exit by itself.
func (p *process) doom() {
	if p.killer == nil {
		p.killer = time.AfterFunc(drainTime, p.kill)
	}
}

func (p *process) pass(r *receiver, h header) error {
	if p.current == nil {
		p.current = <-p.queued
	}
	rows, err := r.rows(h, p.current.given)
	if err != nil {
		return err
	}
	select {
	case p.current.replies <- reply{rows, h.kind == frameDone, int(h.number)}:
	case <-p.closing:
	}
	if h.kind == frameDone {
		p.current = nil
	}
	return nil
}

func (p *process) explain(failure string) error {
	if p.watcher.homeless {
		failure += "\nThis node lacks the workflow's folder " + p.call.dir + ", and has only the code that came with the run."
	}
	return errors.New(p.call.unkeyed().Redact(failure))
}
