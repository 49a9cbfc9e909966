package simtest

import (
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/controller/delivery"
	"github.com/reprise-flow/reprise/controller/machine"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// controller stands in for the controller's actor, its planner and its catalog, around the real machine and tracker.
type controller struct {
	*world
	machine *machine.Machine
	tracker *delivery.Tracker
	planner func([]region.Result) *blueprint.Blueprint
	// members is the cluster as membership sees it from here, and saved is the catalog.
	members []*pb.Member
	saved   []region.Result

	// While a write that must be durable is under way, effects and events wait.
	writing bool
	effects []machine.Effect
	events  []machine.Event

	ticking, planned bool
	requests         machine.RequestID
	// sizes remembers those of orders to start, which are large and go to many.
	sizes map[proto.Message]int
	// last is the run's last report.
	last *pb.Report
}

func (c *controller) start() {
	own := c.nodes[0]
	c.sizes = map[proto.Message]int{}
	c.planner = newPlanner(c.plan)
	c.tracker = delivery.NewTracker(own.Id, c.order)
	c.machine, c.effects = machine.New(machine.Config{Run: "run", Self: own.Member, Joins: c.joins})
	c.take()
	own.after(c.upTo(c.work), func() { c.take(machine.Admitted{}) })
}

// order sends a message to a member's host.
func (c *controller) order(to *pb.Member, message proto.Message) {
	size, known := c.sizes[message]
	if !known {
		size = proto.Size(message)
	}
	if _, large := message.(*pb.StartRegion); large {
		c.sizes[message] = size
	}
	n := c.byID[to.Id]
	c.send(c.nodes[0], n, message, size, func() { n.host.receive(message) })
}

func (c *controller) receive(news *pb.RegionNews) {
	if c.last == nil {
		c.take(c.tracker.Receive(news)...)
	}
}

func hasID(id string) func(*pb.Member) bool { return func(m *pb.Member) bool { return m.Id == id } }

func (c *controller) joined(m *pb.Member) {
	if !slices.ContainsFunc(c.members, hasID(m.Id)) {
		c.members = append(c.members, m)
	}
}

// changed takes what a member now says of itself.
func (c *controller) changed(m *pb.Member) {
	if i := slices.IndexFunc(c.members, hasID(m.Id)); i >= 0 {
		c.members = slices.Clone(c.members)
		c.members[i] = m
	}
}

func (c *controller) left(m *pb.Member) {
	c.members = slices.DeleteFunc(slices.Clone(c.members), hasID(m.Id))
	if c.last == nil {
		c.lose(c.tracker.Left(m.Id))
	}
}

func (c *controller) lose(lost []machine.FragmentLost) {
	for _, e := range lost {
		c.note("attempt %d: %s", e.Ref.Attempt, e.Cause)
		c.events = append(c.events, e)
	}
	c.take()
}

// request pauses or resumes the run.
func (c *controller) request(pause bool) {
	if !c.planned {
		return
	}
	c.requests++
	if pause {
		c.take(machine.Pause{ID: c.requests})
	} else {
		c.take(machine.Resume{ID: c.requests})
	}
}

// take queues events, and works until nothing is left or it must wait for a write.
func (c *controller) take(events ...machine.Event) {
	c.events = append(c.events, events...)
	for !c.writing && len(c.effects)+len(c.events) > 0 {
		if len(c.effects) > 0 {
			c.carryOut(pop(&c.effects))
		} else if event := pop(&c.events); c.last == nil {
			c.feed(event)
		}
	}
	if !c.ticking && c.last == nil && c.tracker.Remote() {
		c.ticking = true
		c.nodes[0].after(delivery.TickEvery, func() {
			c.ticking = false
			c.lose(c.tracker.Tick(c.members))
		})
	}
}

func pop[T any](queue *[]T) (first T) {
	first, *queue = (*queue)[0], (*queue)[1:]
	return first
}

func (c *controller) feed(event machine.Event) {
	c.check.event(event)
	c.machine.Handle(machine.MembersChanged{Members: c.members})
	for _, told := range tampered(event, c.tamperEvent) {
		for _, effect := range c.machine.Handle(told) {
			c.effects = append(c.effects, tampered(effect, c.tamperEffect)...)
		}
	}
}

func tampered[T any](value T, tamper func(T) []T) []T {
	if tamper == nil {
		return []T{value}
	}
	return tamper(value)
}

func (c *controller) carryOut(effect machine.Effect) {
	c.check.effect(effect)
	switch e := effect.(type) {
	case machine.MakePlan:
		c.note("plan")
		c.makePlan(e.Damage)
	case machine.StartRegion:
		c.note("start %v on %d nodes", attemptOf(e.Order.Ref), len(e.Order.Members))
		c.starts[e.Order.Ref.Attempt] = newRegionStart(e.Order)
		c.tracker.Start(e.Order, e.Job)
		if others := e.Order.Members[1:]; e.Order.Ref.Attempt < c.doomedStarts && len(others) > 0 {
			c.strikeNode("death", c.byID[others[0].Id])
		}
	case machine.SteerRegion:
		c.note("steer %v", attemptOf(e.Order.Ref))
		c.tracker.Steer(e.Order)
	case machine.StopRegion:
		c.note("stop %v", attemptOf(e.Ref))
		c.tracker.Stop(e.Ref)
	case machine.Commit:
		c.note("commit %s with %d parts", e.Location, len(e.Parts))
		c.later(func() { c.take(c.commit(e)) })
	case machine.Discard, machine.Forget, machine.Restarting:
		c.note("%T%v", e, e)
	case machine.Claim, machine.Record:
		c.writing = true
		c.later(func() {
			c.writing = false
			c.take()
		})
	case machine.Finish:
		c.last = c.machine.Report()
		c.note("%v %s", c.last.State, c.last.Failure.GetMessage())
	}
}

func attemptOf(ref *pb.RegionRef) [2]int32 { return [2]int32{ref.Region, ref.Attempt} }

// later does something once storage has answered, which now and then takes long.
func (c *controller) later(do func()) {
	c.nodes[0].after(c.upTo(oneOf(c.random, 5*time.Millisecond, 5*time.Millisecond, 3*c.work)), do)
}

func (c *controller) makePlan(damage *blueprint.Damage) {
	if damage != nil {
		c.saved = slices.DeleteFunc(c.saved, func(r region.Result) bool { return damage.Location == "" || r.Location == damage.Location })
	}
	c.later(func() {
		c.planned = true
		c.take(machine.Planned{Blueprint: c.planner(c.saved)})
	})
}

// commit returns the outcome of a commit. A loop's test holds in the second round.
func (c *controller) commit(e machine.Commit) machine.Committed {
	outcome := machine.Committed{Port: e.Port, Rows: 1_000_000}
	for _, loop := range c.plan.Loops {
		if loop.Until == e.Port.Step && loop.Until != loop.Round && c.check.results[e.Location].round < 2 {
			outcome.Rows = 0
		}
	}
	switch {
	case c.chance(c.commitFailures/2) && c.mayPlanAgain():
		c.meet("lapsed lease", c.nodes[0].Member)
		outcome.Err = errors.New("the lease has lapsed")
		outcome.Lapsed = true
	case c.chance(c.commitFailures):
		c.meet("failed commit", c.nodes[0].Member)
		c.fatal = c.fatal || !e.Blueprint.Optional(e.Port)
		outcome.Err = errors.New("the disk is full")
	case e.Blueprint.PlanPort(e.Port).Key != "":
		outcome.Listed = true
		c.saved = slices.DeleteFunc(c.saved, func(r region.Result) bool { return r.Port == e.Port })
		c.saved = append(c.saved, region.Result{Port: e.Port, Location: e.Location, Rows: outcome.Rows})
	}
	c.check.committed(e.Location, outcome)
	return outcome
}
