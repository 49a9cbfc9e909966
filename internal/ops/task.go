package ops

import (
	"context"
	"errors"
	"iter"

	"github.com/reprise-flow/reprise/internal/exec/reorder"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

var (
	// ErrSatisfied is what a task returns when its outputs are whole although its input has not ended.
	ErrSatisfied = errors.New("the step wants no more input")
	errClosed    = errors.New("the step was stopped")
)

// Sequential is the Start of a step whose work reads best as one function. Each worker runs it as a coroutine, which hands
// control back in the methods of Task. Once the worker is closed those return an error, which run must return in turn.
func Sequential(run func(t *Task) error) func(Env) Factory {
	return func(env Env) Factory {
		all := &meetings{workers: env.Workers}
		return func(host Host) Processor {
			s := &sequential{Task: Task{Host: host, Env: env, meetings: all}}
			s.next, s.stop = iter.Pull(func(yield func(State) bool) {
				s.yield = yield
				s.err = run(&s.Task)
			})
			return s
		}
	}
}

// Task is one worker of a Sequential step.
type Task struct {
	Host
	Env
	meetings *meetings
	met      int
	meeting  bool
	// exchanges counts the calls of Exchange.
	exchanges uint64
	yield     func(State) bool
	// arrived says that batch, or with nil the end of an input, has come from input and has not been read.
	arrived bool
	input   int
	batch   *vec.Batch
}

func (t *Task) await(state State) error {
	if !t.yield(state) {
		return errClosed
	}
	return nil
}

// Pause ends a piece of work. A task calls it every few milliseconds, unless it calls another method that may wait.
func (t *Task) Pause() error { return t.await(More) }

// Wait waits for Wake. That may come early, so the caller checks what it waited for.
func (t *Task) Wait() error { return t.await(Waiting) }

// Beside makes a call that may take long, or block, on a goroutine of its own, so that the worker stays responsive.
// If the worker is closed meanwhile, the call's context ends, and it must return soon after.
func (t *Task) Beside(call func(ctx context.Context) error) error {
	ctx, cancel := context.WithCancel(t.Context)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		done <- Guard(func() error { return call(ctx) })
		t.Wake()
	}()
	for len(done) == 0 {
		if err := t.Wait(); err != nil {
			cancel()
			return errors.Join(err, <-done)
		}
	}
	return <-done
}

// Send emits a batch, and waits until the outputs have room.
func (t *Task) Send(output int, b *vec.Batch) error {
	t.Emit(output, b)
	return t.Pause()
}

// Input returns the input that the batch being read came from.
func (t *Task) Input() int { return t.input }

// Read passes batches to take until an input ends.
func (t *Task) Read(take func(b *vec.Batch) error) error {
	for {
		if !t.arrived {
			if err := t.await(Ready); err != nil {
				return err
			}
		}
		b := t.batch
		t.arrived = false
		t.batch = nil
		if b == nil {
			return nil
		}
		if err := take(b); err != nil {
			return err
		}
	}
}

// ReadInPieces is Read for a take that evaluates expressions before it does anything else. A batch for which their values
// are too large is passed again, in pieces.
func (t *Task) ReadInPieces(take func(b *vec.Batch) error) error {
	return t.Read(func(b *vec.Batch) error { return t.InPieces(b, take) })
}

// InPieces is ReadInPieces for one batch.
func (t *Task) InPieces(b *vec.Batch, take func(b *vec.Batch) error) error {
	return expr.InPieces(b, func(piece *vec.Batch) error {
		if err := take(piece); err != nil || piece == b {
			return err
		}
		return t.Pause()
	})
}

// ReadInOrder is Read for a step with one worker and one input, which needs its batches in order.
func (t *Task) ReadInOrder(take func(b *vec.Batch) error) error {
	buffer := reorder.New(t.Space)
	defer buffer.Close()
	err := t.Read(func(b *vec.Batch) error {
		if err := buffer.Add(b); err != nil {
			return err
		}
		return t.Drain(buffer.Next, take)
	})
	if err != nil {
		return err
	}
	buffer.End()
	return t.Drain(buffer.Next, take)
}

// Drain passes batches from next to take, each as a piece of work, until next gives nil.
func (t *Task) Drain(next func() (*vec.Batch, error), take func(b *vec.Batch) error) error {
	for {
		b, err := next()
		if b == nil || err != nil {
			return err
		}
		if err := take(b); err != nil {
			return err
		}
		if err := t.Pause(); err != nil {
			return err
		}
	}
}

// SendInOrder emits the batches from next, until that gives nil, as the rows of a span of the step's only output.
func (t *Task) SendInOrder(schema vec.Schema, span vec.Span, next func() (*vec.Batch, error)) error {
	part := 0
	emit := func(b *vec.Batch, last bool) {
		t.Emit(0, &vec.Batch{Cols: b.Cols, Rows: b.Rows, Span: span.Part(part, last)})
		part++
	}
	err := t.Drain(next, func(b *vec.Batch) error {
		emit(b, false)
		return nil
	})
	if err == nil {
		emit(vec.Empty(schema, t.Wanted[0]), true)
	}
	return err
}

// SendParts has a node's workers emit its part of the step's only output (see Peers.Span), which is so many parts one after
// another. They must share turn, which comes from Share.Turns.
func (t *Task) SendParts(schema vec.Schema, parts int, turn func() int, open func(part int) func() (*vec.Batch, error)) (err error) {
	for part := turn(); part < parts && err == nil; part = turn() {
		err = t.SendInOrder(schema, t.Peers.Span().Part(part, part == parts-1), open(part))
	}
	return err
}

// Meet waits until each of the step's workers on this node has called it as often. The last to come calls between,
// unless that is nil, before any goes on.
func (t *Task) Meet(between func()) error {
	t.meeting = true
	defer func() { t.meeting = false }()
	t.meetings.arrive(t.Host, between)
	for t.met++; t.meetings.held() < t.met; {
		if err := t.Wait(); err != nil {
			return err
		}
	}
	return nil
}

type sequential struct {
	Task
	next func() (State, bool)
	stop func()
	err  error
}

func (s *sequential) Push(input int, b *vec.Batch) (State, error) {
	s.arrived = true
	s.input = input
	s.batch = b
	return s.Resume()
}

func (s *sequential) End(input int) (State, error) { return s.Push(input, nil) }

func (s *sequential) Resume() (State, error) {
	state, running := s.next()
	switch {
	case running:
		return state, nil
	case errors.Is(s.err, ErrSatisfied):
		return Satisfied, nil
	}
	return Ready, s.err
}

func (s *sequential) Close() { s.stop() }
