package controller

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/controller/delivery"
	"github.com/reprise-flow/reprise/controller/lookup"
	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/controller/record"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// The least time between two reports of progress. A report lists every step, so a long plan gets fewer of them.
const publishEvery, publishEveryPerStep = 50 * time.Millisecond, 100 * time.Microsecond

// The actor's own messages. It also takes the machine's events, requests, and the messages RegionNews and CancelRun.
type (
	publishDue struct{}
	tickDue    struct{}
	// memberLeft says that membership has given up on a node.
	memberLeft struct{ id string }
	// written says that the write which the actor waits for has ended.
	written struct{ then func() }
)

// controller is the actor around a run's machine.
//
// Some effects must be durable before anything else happens. Such a write runs beside the actor, which meanwhile holds
// back the later effects, new events and reports. It goes on taking news and renewing the hosts' leases, so a slow catalog
// does not cost the run its fragments.
type controller struct {
	Config
	run      *Run
	owner    Owner
	self     *actor.PID
	machine  *machine.Machine
	planner  *lookup.Planner
	recorder *record.Recorder
	tracker  *delivery.Tracker

	// writing says that the actor waits for a write. The next four fields hold what it has yet to do, most urgent first.
	writing   bool
	effects   []machine.Effect
	events    []machine.Event
	departed  []string
	reportDue bool

	// uncancelled ends when the run is cancelled.
	uncancelled       context.Context
	cancel, abortPlan context.CancelFunc
	// A timer is nil unless its message is yet to come.
	publishTimer, tickTimer *time.Timer

	lastRequest machine.RequestID
	replies     map[machine.RequestID]chan<- reply
	// unrepeatable says that the catalog forbids a takeover, and held that the owner was told that one would now cost nothing.
	unrepeatable, held bool
	// version numbers the reports.
	version int64
	// last is the run's last report, once it is final. See End for recorded.
	last     *pb.Report
	recorded bool
}

func (c *controller) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		c.start(ctx)
	case machine.Event:
		c.events = append(c.events, m)
	case *pb.CancelRun:
		c.events = append(c.events, machine.Cancel{Failure: m.Failure})
	case *pb.RegionNews:
		c.events = append(c.events, c.tracker.Receive(m)...)
	case request:
		c.lastRequest++
		c.replies[c.lastRequest] = m.reply
		c.events = append(c.events, m.event(c.lastRequest))
	case memberLeft:
		c.departed = append(c.departed, m.id)
	case written:
		c.writing = false
		m.then()
	case tickDue:
		c.tickTimer = nil
		for _, lost := range c.tracker.Tick(c.Cluster.Members()) {
			c.System.Disconnect(lost.Member)
			c.events = append(c.events, lost)
		}
	case publishDue:
		c.publishTimer = nil
		c.reportDue = true
	case *actor.Stopping:
		c.stop()
		return
	default:
		return
	}
	c.proceed()
	if c.last != nil {
		ctx.Stop(c.self)
	} else if c.tickTimer == nil && c.tracker.Remote() {
		c.tickTimer = c.after(delivery.TickEvery, tickDue{})
	}
}

func (c *controller) start(ctx actor.Context) {
	c.self = ctx.Self()
	c.uncancelled, c.cancel = context.WithCancel(context.Background())
	c.tracker = delivery.NewTracker(c.Cluster.Self().Id, func(to *pb.Member, message proto.Message) {
		ctx.Request(c.Cluster.Host(to), message)
	})
	asked := c.planner.Request()
	c.machine, c.effects = machine.New(machine.Config{
		Run: asked.Run, Self: c.Cluster.Self(), Workers: int(asked.Workers), Memory: asked.Memory, Joins: asked.Joins,
		BatchRows: cmp.Or(asked.BatchRows, DefaultBatchRows), CallsMark: c.run.Desk.Mark,
		Term: asked.Term, Paused: c.run.Before.GetPaused(),
	})
}

func (c *controller) after(wait time.Duration, message any) *time.Timer {
	return time.AfterFunc(wait, func() { c.System.Send(c.self, message) })
}

// proceed works until nothing is left or it must wait for a write. All effects of one event come before the next event.
func (c *controller) proceed() {
	for !c.writing {
		switch {
		case len(c.effects) > 0:
			c.carryOut(pop(&c.effects))
		case c.last != nil:
			return
		case len(c.events) > 0:
			c.feed(pop(&c.events))
		case len(c.departed) > 0:
			for _, lost := range c.tracker.Left(pop(&c.departed)) {
				c.events = append(c.events, lost)
			}
		case c.reportDue && c.run.NewestPlan() != nil:
			c.reportDue = false
			c.run.publish(c.report())
		default:
			c.reportDue = false
			c.tellIfHeld()
			return
		}
	}
}

func pop[T any](queue *[]T) T {
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

// feed gives the machine an event, and queues its effects.
func (c *controller) feed(event machine.Event) {
	switch e := event.(type) {
	case machine.Planned:
		if e.Err == nil {
			c.planned(e.Blueprint.Plan)
			c.run.Desk.Continue(e.Blueprint.Continued)
		}
	case machine.Committed:
		c.recorder.BeginTidyIfDue(c.uncancelled)
	case machine.Cancel:
		c.cancel()
	}
	c.machine.Handle(machine.MembersChanged{Members: c.Cluster.Members()}) // it has no effects
	c.effects = append(c.effects, c.machine.Handle(event)...)
	if c.publishTimer == nil {
		c.publishTimer = c.after(c.publishWait(), publishDue{})
	}
}

func (c *controller) publishWait() time.Duration {
	if compiled := c.run.NewestPlan(); compiled != nil {
		return max(publishEvery, time.Duration(len(compiled.Steps))*publishEveryPerStep)
	}
	return publishEvery
}

func (c *controller) planned(compiled *plan.Plan) {
	c.run.setNewestPlan(compiled)
	c.Log.Info("run is planned", "run", c.run.id, "workflow", compiled.Name)
}

// report returns the machine's report, with a new version, the times and the warnings from outside the machine.
func (c *controller) report() *pb.Report {
	started := c.planner.Request().Started
	c.version++
	report := c.machine.Report()
	report.Version = c.version
	report.StartedUnixNanos = started.UnixNano()
	report.ElapsedNanos = int64(time.Since(started))
	c.run.addTo(report)
	c.run.warnings.AddTo(report)
	return report
}

// stop hands the run's end to its owner and its followers. If there is no last report yet, the actor has panicked.
func (c *controller) stop() {
	for _, timer := range []*time.Timer{c.publishTimer, c.tickTimer} {
		if timer != nil {
			timer.Stop()
		}
	}
	if c.last == nil {
		c.tracker.StopAll()
		c.last = &pb.Report{Run: c.run.id, State: pb.RunState_RUN_STATE_FAILED, Failure: pb.FailureOf(errors.New("the run's controller crashed"))}
	}
	c.cancel()
	c.planner.Request().Stash.Close()
	end := End{Report: c.last, Recorded: c.recorded}
	lease := c.planner.Lease()
	go func() {
		c.run.Desk.Close()
		if c.run.NewestPlan() != nil {
			end.Lease = lease
		} else if lease != nil {
			_ = lease.Release(context.Background()) // if this fails, the lease lapses
		}
		c.owner.RunEnded(c.run, end)
		c.run.publish(end.Report)
		close(c.run.done)
	}()
}
