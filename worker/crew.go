package worker

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/source"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/workflow"
)

// crew is the parent of a region's workers. Their reports pass through it, so the controller gets them in order.
type crew struct {
	system     *actor.System
	warehouse  *storage.Warehouse
	plan       *workflow.Plan
	order      *pb.StartRegion
	controller *actor.PID

	// These are set before any worker starts, and only read afterwards.
	self     *actor.PID
	stages   []*stage
	channels int32
	context  context.Context

	cancel   context.CancelFunc
	opened   []*storage.Result
	alive    int
	stopping bool
}

// failed is a worker's last message after an error.
type failed struct {
	stage *stage
	err   error
}

// drained follows the last message of the crew's last worker.
type drained struct{}

func (c *crew) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		c.start(ctx)
	case *pb.StepProgress, *pb.PortWritten:
		ctx.Send(c.controller, m)
	case failed:
		c.fail(ctx, m)
	case *pb.StopRegion:
		c.stop(ctx)
	case *actor.Terminated:
		// This notice overtakes what the worker sent last, so the crew ends only after it has been through its mailbox.
		if c.alive--; c.alive == 0 {
			ctx.Send(c.self, drained{})
		}
	case drained:
		ctx.Stop(c.self)
	case *actor.Stopping:
		c.cancel()
		for _, result := range c.opened {
			result.Close()
		}
	}
}

func (c *crew) start(ctx actor.Context) {
	c.self = ctx.Self()
	c.context, c.cancel = context.WithCancel(context.Background())
	if problem := c.wire(); problem != nil {
		c.fail(ctx, *problem)
		ctx.Stop(c.self)
		return
	}
	for _, s := range c.stages {
		for _, w := range s.workers {
			w.self = c.system.SpawnChild(ctx, w)
			c.alive++
		}
	}
	for _, pid := range ctx.Children() {
		ctx.Send(pid, begin{})
	}
}

func (c *crew) stop(ctx actor.Context) {
	c.stopping = true
	for _, pid := range ctx.Children() {
		ctx.Stop(pid)
	}
	c.cancel()
}

func (c *crew) fail(ctx actor.Context, f failed) {
	if c.stopping {
		return
	}
	c.stop(ctx)
	// A source that changed under its reader can make any step fail, and is then the real cause.
	for _, s := range c.stages {
		if errors.Is(f.err, source.ErrChanged) {
			break
		}
		if err := s.verifySources(context.Background()); errors.Is(err, source.ErrChanged) {
			f = failed{s, err}
		}
	}
	step := f.stage.step
	report := &pb.RegionFailed{Ref: c.order.Ref, Failure: pb.FailureOf(fmt.Errorf("%s: %w", step.Where, f.err))}
	report.Failure.Step = step.ID
	if errors.Is(f.err, storage.ErrDamaged) {
		report.DamagedLocation = f.stage.reads
	}
	ctx.Send(c.controller, report)
}
