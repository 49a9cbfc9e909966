package controller

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/actor"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/workflow"
)

// publishEvery is the least time between two reports of progress.
const publishEvery = 50 * time.Millisecond

// Messages from a controller's timers.
type (
	publishDue struct{}
	roundDue   struct{}
)

// memberLeft tells a controller that membership has given up on a node.
type memberLeft struct{ id string }

// controller is the actor around a machine. It carries out the effects and feeds back what came of them.
type controller struct {
	*planner
	service *Service
	machine *machine
	courier courier
	run     *run

	abort              context.CancelFunc
	removals           sync.WaitGroup
	publishing, rounds *time.Timer
	version            int64
	// last is the run's last report, once it has ended, and recorded says that the catalog has it.
	last     *pb.Report
	recorded bool
}

func (c *controller) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		c.courier = courier{self: c.machine.self.Id, send: func(to *pb.Member, message any) { ctx.Request(c.Cluster.Host(to), message) }}
		c.carryOut(ctx, c.machine.start())
	case planned:
		c.planned(ctx, m)
	case admitted, committed, *pb.CancelRun:
		c.feed(ctx, m)
	case *pb.RegionNews:
		c.feed(ctx, c.courier.receive(m)...)
	case roundDue:
		c.rounds = nil
		for _, lost := range c.courier.round(c.Cluster.Members()) {
			c.System.Disconnect(lost.member)
			c.feed(ctx, lost)
		}
	case memberLeft:
		for _, lost := range c.courier.left(m.id) {
			c.feed(ctx, lost)
		}
	case publishDue:
		if c.publishing = nil; c.machine.current != nil && c.last == nil {
			c.run.publish(c.report())
		}
	case *actor.Stopping:
		c.stopping()
	}
	if c.rounds == nil && c.last == nil && c.courier.remote() {
		c.rounds = c.after(ctx.Self(), roundEvery, roundDue{})
	}
}

func (c *controller) after(self *actor.PID, wait time.Duration, message any) *time.Timer {
	return time.AfterFunc(wait, func() { c.System.Send(self, message) })
}

func (c *controller) feed(ctx actor.Context, events ...any) {
	for _, event := range events {
		c.machine.members = c.Cluster.Members()
		if c.carryOut(ctx, c.machine.handle(event)); c.publishing == nil {
			c.publishing = c.after(ctx.Self(), publishEvery, publishDue{})
		}
	}
}

func (c *controller) planned(ctx actor.Context, e planned) {
	if e.err == nil {
		c.run.plan.Store(e.blueprint.plan)
		c.Log.Info("run is planned", "run", c.run.id, "workflow", e.blueprint.plan.Name)
	}
	if c.feed(ctx, e); c.last == nil {
		report := c.report()
		_ = c.record(report) // so that even a run that is killed is the latest; the end tries again and warns
		c.run.publish(report)
	}
}

func (c *controller) report() *pb.Report {
	c.version++
	report := c.machine.report()
	report.Version, report.StartedUnixNanos, report.ElapsedNanos = c.version, c.started.UnixNano(), int64(time.Since(c.started))
	return report
}

func (c *controller) carryOut(ctx actor.Context, effects []any) {
	for _, effect := range effects {
		switch e := effect.(type) {
		case makePlan:
			c.makePlan(ctx.Self(), e)
		case abortPlan:
			c.abort()
		case *pb.StartRegion:
			c.courier.start(e, c.machine.current.plan.Job)
		case *pb.StopRegion:
			c.courier.stop(e)
		case restart:
			c.service.countRestart()
			c.Log.Warn("region restarts", "run", c.run.id, "region", e.region, "cause", e.cause)
		case commit:
			c.commit(ctx.Self(), e)
		case discard:
			c.removals.Go(func() { _ = c.Warehouse.Remove(e.location) }) // no catalog row points to it, so what stays only takes space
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
		b, err := c.draft(ctx, e.damaged)
		c.System.Send(self, planned{b, err})
	}()
}

// commit works beside the actor too, so that slow storage holds up neither cancellation nor leases.
func (c *controller) commit(self *actor.PID, e commit) {
	a := c.machine.current
	port, keyed := a.blueprint.port(e.port), c.key(e.port) != ""
	schema, sync := a.plan.Steps[e.port.Step].Outputs[e.port.Output].Schema, a.schedule.Stores[e.port].Purpose == region.ForUser
	entry := storage.Entry{
		Key: port.Key, Port: port.Name, Canonical: port.Recipe.Canonical(), Location: a.port(e.port).written,
		Compute: a.cost(e.port.Step), Run: c.run.id, Draws: e.draws,
	}
	go func() {
		answer := committed{port: e.port}
		manifest, err := c.Warehouse.Commit(entry.Location, schema, e.parts, sync)
		if answer.err = err; err == nil {
			answer.rows, entry.Rows, entry.Bytes, entry.Written = manifest.Rows, manifest.Rows, manifest.Bytes(), time.Now()
		}
		if err == nil && keyed {
			answer.warning = c.ledger.Apply(context.Background(), storage.Save(entry))
			answer.listed = answer.warning == nil
		}
		c.System.Send(self, answer)
	}()
}

func (c *controller) finish() {
	c.removals.Wait()
	c.last = c.report()
	a := c.machine.current
	if a == nil {
		c.recorded = true // a run that was never planned has no id that anyone knows
		return
	}
	c.Log.Info("run has ended", "run", c.run.id, "state", strings.ToLower(strings.TrimPrefix(c.last.State.String(), "RUN_STATE_")), "error", c.last.Failure.GetMessage())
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
	err := c.record(c.last, statistics...)
	if c.recorded = err == nil; err != nil {
		c.last.Warnings = append(c.last.Warnings, pb.Clean("the run was not recorded: "+err.Error()))
	} else if c.last.Controller != nil {
		if failure, given := errors.AsType[*pb.Failure](c.service.Standing(context.Background(), c.run.id)); given {
			c.last.State, c.last.Failure = pb.RunState_RUN_STATE_FAILED, failure
		}
	}
}

func (c *controller) record(report *pb.Report, more ...storage.Change) error {
	change, err := storage.NoteRun(storage.Run{Started: c.started, Digest: workflow.Digest(c.request.Document), Report: withLogTail(report)})
	if err != nil {
		return err
	}
	return c.ledger.Apply(context.Background(), append(more, change)...)
}

// stopping publishes the last report. If the machine has not finished, the actor has panicked.
func (c *controller) stopping() {
	for _, timer := range []*time.Timer{c.publishing, c.rounds} {
		if timer != nil {
			timer.Stop()
		}
	}
	if c.last == nil {
		for _, link := range c.courier.crews {
			c.courier.stop(&pb.StopRegion{Ref: link.order.Ref})
		}
		c.last = &pb.Report{
			Run: c.planner.run, State: pb.RunState_RUN_STATE_FAILED, Failure: pb.FailureOf(errors.New("the run's controller crashed")),
		}
	}
	c.service.leave(c.run, c.last, c.recorded && len(c.last.Log) <= recordedLines)
	c.run.publish(c.last)
	close(c.run.done)
}
