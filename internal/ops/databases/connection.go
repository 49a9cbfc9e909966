package databases

import (
	"context"

	"github.com/reprise-flow/reprise/internal/ops"
)

// connection makes a task's calls to a database, which share one context and may each block for long.
type connection struct {
	task   *ops.Task
	ctx    context.Context
	cancel context.CancelFunc
}

func newConnection(t *ops.Task) connection {
	ctx, cancel := context.WithCancel(t.Context)
	return connection{task: t, ctx: ctx, cancel: cancel}
}

// call keeps the worker responsive during a call, and ends the shared context if the worker is closed meanwhile.
func (c connection) call(work func() error) error {
	return c.task.Beside(func(ctx context.Context) error {
		defer context.AfterFunc(ctx, c.cancel)()
		return work()
	})
}
