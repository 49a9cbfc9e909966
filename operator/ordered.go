package operator

import (
	"github.com/reprise-flow/reprise/internal/reorder"
	"github.com/reprise-flow/reprise/internal/vec"
)

// InOrder is the processor of a step with one worker and one input, which takes its batches in order. The function
// take returns true once it wants no more. If it takes them all, done, unless that is nil, is called after the last.
func InOrder(env Env, take func(b *vec.Batch) (satisfied bool, err error), done func() error) Processor {
	return &inOrder{buffer: reorder.New(env.TempDir), take: take, done: done}
}

type inOrder struct {
	buffer *reorder.Buffer
	take   func(b *vec.Batch) (bool, error)
	done   func() error
}

func (o *inOrder) Push(_ int, b *vec.Batch) (State, error) { return More, o.buffer.Add(b) }

func (o *inOrder) End(int) (State, error) {
	o.buffer.End()
	return More, nil
}

func (o *inOrder) Resume() (State, error) {
	b, err := o.buffer.Next()
	if b == nil {
		if err == nil && o.buffer.Ended() && o.done != nil {
			err = o.done()
		}
		return Ready, err
	}
	satisfied, err := o.take(b)
	if satisfied {
		return Satisfied, err
	}
	return More, err
}

func (o *inOrder) Close() { o.buffer.Close() }
