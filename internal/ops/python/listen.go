package python

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/ops/remember"
)

// listen instructs the process, and then handles its frames until reading or handling one fails.
func (p *process) listen(r *receiver, s setup) {
	err := r.greet(p.log)
	if err == nil {
		p.instruct(s)
	}
	for err == nil {
		err = p.takeFrame(r)
	}
	p.doom()
}

// instruct sends a setup and the tables. If that fails, it ends the process.
func (p *process) instruct(s setup) {
	p.sender.schema = p.call.givenSchema().Arrow()
	payload, err := json.Marshal(s)
	if err == nil {
		err = p.sender.send(header{kind: frameSetup}, payload, nil)
	}
	if err == nil {
		err = p.sendTables()
	}
	if err != nil {
		p.refuse(err)
	}
}

func (p *process) takeFrame(r *receiver) error {
	h, err := r.header()
	if err != nil {
		return err
	}
	p.reassigning.RLock()
	defer p.reassigning.RUnlock()
	switch h.kind {
	case frameReady:
		r.schema = p.call.replySchema()
		close(p.loaded)
		return nil
	case frameRows, frameDone, frameRaised:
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
	if h.kind == frameWarm {
		p.spare.modules = strings.Split(text, "\x00")
		close(p.spare.warm)
		return nil
	}
	if rows, asks := strings.CutPrefix(text, "call\x00"); asks {
		return p.sender.send(header{kind: frameAnswer, number: p.admit(rows)}, nil, nil)
	}
	answer, refusal := p.watcher.take(text)
	if refusal != nil {
		p.refuse(refusal)
		return refusal
	}
	return p.sender.send(header{kind: frameAnswer, number: uint64(answer)}, nil, nil)
}

// admit answers whether a call for some rows may be made: with 0 if not, and else with one more than the microseconds to wait.
func (p *process) admit(rows string) uint64 {
	count, _ := strconv.Atoi(rows) // the bridge wrote it
	wait, err := remember.Admit(p.env.Context, p.env, count)
	if err = cmp.Or(err, p.env.Context.Err()); err != nil {
		p.refusal.Store(&err)
		return 0
	}
	return 1 + uint64(wait.Microseconds())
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

// pass hands a frame to the call that it answers.
func (p *process) pass(r *receiver, h header) (err error) {
	found, known := p.exchanges.Load(h.call)
	if !known {
		return errors.New("a reply to no call")
	}
	call, got := found.(*exchange), reply{last: h.kind != frameRows, consumed: int(h.number)}
	if h.kind == frameRaised {
		var text string
		text, err = r.text(h)
		got.failure = p.explainRaised(text)
	} else {
		got.rows, err = r.rows(h, call.given)
	}
	if err != nil {
		return err
	}
	select {
	case call.replies <- got:
	case <-p.closing:
	}
	if got.last {
		p.exchanges.Delete(h.call)
	}
	return nil
}

func (p *process) explain(failure string) error {
	if p.watcher.homeless {
		failure += "\nThis node lacks the workflow's folder " + p.call.dir + ", and has only the code that came with the run."
	}
	return errors.New(p.call.unkeyed().Redact(failure))
}
