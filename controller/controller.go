package controller

import (
	"context"
	"errors"
	"time"

	"github.com/reprise-flow/reprise/actor"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/workflow"
)

// publishEvery is the least time between two reports of progress.
const publishEvery = 50 * time.Millisecond

// publishDue tells the controller that followers have waited long enough.
type publishDue struct{}

// controller is the actor around a machine. It carries out the effects and feeds back what came of them.
type controller struct {
	*planner
	machine *machine
	host    *actor.PID
	run     *Run
	leave   func()

	abort context.CancelFunc
	timer *time.Timer
	last  *pb.Report
}

func (c *controller) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		c.carryOut(ctx, c.machine.start())
	case planned:
		if m.err == nil {
			c.run.plan.Store(m.blueprint.plan)
		}
		c.carryOut(ctx, c.machine.handle(m))
		if c.last == nil {
			report := c.report()
			_ = c.record(report) // so that even a run that is killed is the latest; the end tries again and warns
			c.run.publish(report)
		}
	case *pb.StepProgress, *pb.PortWritten, *pb.RegionFailed, *pb.RegionEnded, *pb.CancelRun:
		c.carryOut(ctx, c.machine.handle(m))
		if self := ctx.Self(); c.timer == nil {
			c.timer = time.AfterFunc(publishEvery, func() { c.System.Send(self, publishDue{}) })
		}
	case publishDue:
		if c.timer = nil; c.machine.current != nil && c.last == nil {
			c.run.publish(c.report())
		}
	case *actor.Stopping:
		c.stopping(ctx)
	}
}

func (c *controller) report() *pb.Report {
	report := c.machine.report()
	report.ElapsedNanos = int64(time.Since(c.started))
	return report
}

func (c *controller) carryOut(ctx actor.Context, effects []any) {
	for ; len(effects) > 0; effects = effects[1:] {
		switch e := effects[0].(type) {
		case makePlan:
			c.makePlan(ctx.Self(), e)
		case abortPlan:
			c.abort()
		case *pb.StartRegion, *pb.StopRegion:
			ctx.Request(c.host, e)
		case commit:
			effects = append(effects, c.machine.handle(c.commit(e))...)
		case discard:
			_ = c.Warehouse.Remove(e.location) // no catalog row points to it, so what stays only takes space
		case finish:
			c.finish()
			ctx.Stop(ctx.Self())
		}
	}
}

// makePlan works beside the actor, since hashing sources can take long and the run must stay cancellable.
func (c *controller) makePlan(self *actor.PID, e makePlan) {
	ctx, abort := context.WithCancel(context.Background())
	c.abort = abort
	go func() {
		defer abort()
		b, err := c.draw(ctx, e.damaged)
		c.System.Send(self, planned{b, err})
	}()
}

func (c *controller) commit(e commit) committed {
	a := c.machine.current
	store, port := a.schedule.Stores[e.port], a.blueprint.port(e.port)
	schema := a.plan.Steps[e.port.Step].Outputs[e.port.Output].Schema
	manifest, err := c.Warehouse.Commit(store.Location, schema, e.parts, store.Purpose == region.ForUser)
	if err != nil || c.key(e.port) == "" {
		return committed{port: e.port, err: err}
	}
	err = c.ledger.Apply(context.Background(), storage.Save(storage.Entry{
		Key: port.Key, Port: port.Name, Canonical: port.Recipe.Canonical(), Location: store.Location,
		Rows: manifest.Rows, Bytes: manifest.Bytes(), Compute: a.cost(e.port.Step), Run: c.planner.run, Written: time.Now(),
	}))
	return committed{port: e.port, listed: err == nil, warning: err}
}

func (c *controller) finish() {
	c.last = c.report()
	a := c.machine.current
	if a == nil {
		return
	}
	var statistics []storage.Change
	for i, step := range a.plan.Steps {
		if !a.schedule.Retained[i] || !a.finished(i) || a.steps[i].cutShort {
			continue
		}
		for output, port := range step.Ports {
			statistics = append(statistics, storage.NoteSize(port.Name, max(a.steps[i].ports[output].bytes, 1)))
			if port.Key != "" {
				statistics = append(statistics, storage.NoteTiming(storage.Timing{Key: port.Key, Busy: a.took(i)}))
			}
		}
	}
	if err := c.record(c.last, statistics...); err != nil {
		c.last.Warnings = append(c.last.Warnings, pb.Clean("the run was not recorded: "+err.Error()))
	}
}

func (c *controller) record(report *pb.Report, more ...storage.Change) error {
	change, err := storage.NoteRun(storage.Run{Started: c.started, Digest: workflow.Digest(c.request.Document), Report: report})
	if err != nil {
		return err
	}
	return c.ledger.Apply(context.Background(), append(more, change)...)
}

// stopping publishes the last report. If the machine has not finished, the actor has panicked.
func (c *controller) stopping(ctx actor.Context) {
	if c.timer != nil {
		c.timer.Stop()
	}
	if c.last == nil {
		c.carryOut(ctx, c.machine.handle(&pb.CancelRun{}))
		c.last = &pb.Report{
			Run: c.planner.run, State: pb.RunState_RUN_STATE_FAILED, Failure: pb.FailureOf(errors.New("the run's controller crashed")),
		}
	}
	c.leave()
	c.run.publish(c.last)
	close(c.run.done)
}
