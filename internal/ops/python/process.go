package python

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// exitTime is how long a process has to run its exit handlers and close its files.
const exitTime = 5 * time.Second

// process is one Python with the operator's code. It begins calls in the order in which they are given.
type process struct {
	// Only a spare's duty ever changes. Whatever such a process can set off meanwhile holds reassigning for reading.
	duty
	reassigning sync.RWMutex
	// spare is nil unless it was started as one.
	spare  *spare
	cmd    *exec.Cmd
	sender sender
	// loaded is closed once the code has been loaded.
	loaded chan reply
	// exchanges holds an *exchange for each call that awaits replies, by its number. numbered counts all calls.
	exchanges sync.Map
	numbered  atomic.Uint64
	// exited is set a little before ended is closed.
	exited atomic.Bool
	// refusal is why a call was not admitted, once that has happened.
	refusal atomic.Pointer[error]

	// started is closed once cmd has a process, closing once nobody takes replies any more, and ended once the process
	// and its goroutines are gone.
	started, closing, ended chan struct{}
	closeOnce, failing      sync.Once
	running                 sync.WaitGroup
	killer                  *time.Timer
	// These may be read only after ended is closed.
	failure   error
	lastLines []string
}

// duty is the step that a process works for.
type duty struct {
	call    *call
	env     ops.Env
	tables  *tables
	watcher watcher
}

// exchange is one call that awaits its replies. given is the last batch of its input, whose columns a reply may refer
// to.
type exchange struct {
	given   *vec.Batch
	replies chan reply
}

// reply is some rows of a call.
type reply struct {
	rows *vec.Batch
	// last says that the call has ended, and consumed then counts the input rows that it got through.
	last     bool
	consumed int
	// failure is nil unless it has ended with the row after those, in place of any rows.
	failure error
}

// receive returns the next of some replies, or why there will be none.
func (p *process) receive(ctx context.Context, replies <-chan reply) (reply, error) {
	select {
	case r := <-replies:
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
func (p *process) load(ctx context.Context) error {
	_, err := p.receive(ctx, p.loaded)
	return err
}

// give sends rows, which may be nil, to a process that has loaded the code. If they are the last of a call's input, it
// also queues the call, and returns the channel on which its replies will come.
func (p *process) give(ctx context.Context, rows *vec.Batch, last bool) (replies chan reply, err error) {
	defer context.AfterFunc(ctx, p.kill)()
	h := header{kind: frameRows}
	if last {
		h = header{kind: frameCall, call: p.numbered.Add(1)}
		replies = make(chan reply)
		p.exchanges.Store(h.call, &exchange{rows, replies})
	}
	return replies, p.sender.send(h, nil, rows)
}

// finish lets an idle process exit normally, within exitTime. What its exit handlers do is still observed.
func (p *process) finish(ctx context.Context) error {
	defer p.close()
	ctx, cancel := context.WithTimeout(ctx, exitTime)
	defer cancel()
	defer context.AfterFunc(ctx, p.kill)()
	err := p.sender.send(header{kind: frameEnd}, nil, nil)
	<-p.ended
	return errors.Join(err, p.failure)
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // it may have ended

// close kills the process, and waits until nothing is left of it.
func (p *process) close() {
	p.closeOnce.Do(func() {
		close(p.closing)
		p.call.orderSpare(p.env)
	})
	p.kill()
	<-p.ended
}
