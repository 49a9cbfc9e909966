package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-flow/reprise/internal/vec"
)

// exitTime is how long a process has to run its exit handlers and close its files.
const exitTime = 5 * time.Second

// process is one Python with the operator's code. Its methods must not overlap.
type process struct {
	call    *call
	watcher watcher
	cmd     *exec.Cmd
	sender  sender
	replies chan reply
	loaded  bool
	// given is the latest rows that it was sent.
	given atomic.Pointer[vec.Batch]

	// closing is closed once nobody takes replies, and ended once nothing is left of the process.
	closing, ended chan struct{}
	closeOnce      sync.Once
	running        sync.WaitGroup
	killer         *time.Timer
	// These may be read once it has ended.
	failure   error
	lastLines []string
}

// reply is some rows of a call.
type reply struct {
	rows *vec.Batch
	// last says that the call has ended, and consumed then counts the input rows that it got through.
	last     bool
	consumed int
}

// listen takes frames until the process can no longer be heard.
func (p *process) listen(r *receiver, setup []byte, log func(...string)) {
	err := r.greet(log)
	if err == nil {
		err = p.sender.send(frameSetup, 0, setup, nil, nil)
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
	if h.kind != frameNote && h.kind != frameFailed {
		return p.pass(r, h)
	}
	text, err := r.text(h)
	if err != nil {
		return err
	}
	if h.kind == frameFailed {
		p.failure = p.explain(text)
		p.doom()
		return nil
	}
	answer, refusal := p.watcher.take(text)
	if refusal != nil {
		p.failure = cmp.Or(p.failure, refusal)
		p.kill()
		return refusal
	}
	return p.sender.send(frameAnswer, answer, nil, nil, nil)
}

// doom gives a process that has failed a moment to exit by itself.
func (p *process) doom() {
	if p.killer == nil {
		p.killer = time.AfterFunc(drainTime, p.kill)
	}
}

func (p *process) pass(r *receiver, h header) error {
	rows, err := r.rows(h, p.given.Load())
	if err == nil {
		select {
		case p.replies <- reply{rows, h.kind == frameDone, int(h.number)}:
		case <-p.closing:
		}
	}
	return err
}

func (p *process) explain(failure string) error {
	if p.watcher.homeless {
		failure += "\nThis node lacks the workflow's folder " + p.call.dir + ", and has only the code that came with the run."
	}
	return errors.New(failure)
}

// receive returns the next reply.
func (p *process) receive(ctx context.Context) (reply, error) {
	select {
	case r := <-p.replies:
		return r, nil
	case <-ctx.Done():
		return reply{}, ctx.Err()
	case <-p.ended:
	}
	if p.failure != nil {
		return reply{}, p.failure
	}
	death := fmt.Sprintf("the Python process ended in the middle of its work (%s)", p.cmd.ProcessState)
	if strings.Contains(death, "killed") {
		death += "; it may have run out of memory"
	}
	if len(p.lastLines) > 0 {
		death += "; it last printed:\n" + strings.Join(p.lastLines, "\n")
	}
	return reply{}, errors.New(death)
}

// load waits until the process has loaded the code.
func (p *process) load(ctx context.Context) (err error) {
	if !p.loaded {
		_, err = p.receive(ctx)
		p.loaded = err == nil
	}
	return err
}

// give sends rows, which may be nil, to a process that has loaded. With the last of a call's, the call begins.
func (p *process) give(ctx context.Context, rows *vec.Batch, last bool) error {
	defer context.AfterFunc(ctx, p.kill)()
	kind, schema := byte(frameRows), vec.Schema(nil)
	if last {
		kind = frameCall
	}
	if rows != nil {
		schema = p.call.input.Schema
	}
	p.given.Store(rows)
	return p.sender.send(kind, 0, nil, schema, rows)
}

// finish lets an idle process exit in its own way. What it does meanwhile is still observed.
func (p *process) finish(ctx context.Context) error {
	defer p.close()
	ctx, cancel := context.WithTimeout(ctx, exitTime)
	defer cancel()
	defer context.AfterFunc(ctx, p.kill)()
	err := p.sender.send(frameEnd, 0, nil, nil, nil)
	<-p.ended
	return errors.Join(err, p.failure)
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // it may have ended

// close kills the process, and waits until nothing is left of it.
func (p *process) close() {
	p.closeOnce.Do(func() { close(p.closing) })
	p.kill()
	<-p.ended
}
