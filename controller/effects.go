package controller

import (
	"context"
	"strings"

	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/controller/record"
)

// carryOut begins one of the machine's effects.
func (c *controller) carryOut(effect machine.Effect) {
	switch e := effect.(type) {
	case machine.MakePlan:
		c.makePlan(e)
	case machine.AbortPlan:
		c.abortPlan()
	case machine.CutOff:
		c.cutOff(e)
	case machine.NoteBases:
		c.recorder.BeginNoteBases(c.uncancelled, e)
	case machine.StartRegion:
		c.startRegion(e)
	case machine.SteerRegion:
		c.tracker.Steer(e.Order)
	case machine.StopRegion:
		c.tracker.Stop(e.Ref)
	case machine.Claim:
		c.await(func() { c.recorder.Claim(e) }, func() {})
	case machine.KeepSlices:
		c.await(func() { c.recorder.KeepSlices(c.uncancelled, e) }, func() {})
	case machine.Commit:
		c.recorder.BeginCommit(c.uncancelled, e, func(outcome machine.Committed) { c.System.Send(c.self, outcome) })
	case machine.Discard:
		c.recorder.BeginDiscard(e)
	case machine.Forget:
		c.recorder.BeginForget(e)
	case machine.Record:
		c.record()
	case machine.Revise:
		c.revise(e)
	case machine.Finish:
		c.await(c.recorder.AwaitBackground, func() { c.finish(e) })
	case machine.Answer:
		if c.run.Tenure != nil && e.Err == nil && c.last == nil {
			c.answerDurably(e)
		} else {
			c.answer(e)
		}
	case machine.Restarting:
		c.owner.RegionRestarted()
		c.Log.Warn("region restarts", "run", c.run.id, "region", e.Region, "cause", e.Cause)
	}
}

// await calls write beside the actor, and afterwards then in the actor's own turn. Until that, the machine gets no event
// and no later effect is carried out.
func (c *controller) await(write, then func()) {
	c.writing = true
	go func() {
		write()
		c.System.Send(c.self, written{then})
	}()
}

// makePlan does not hold back events, since hashing sources can take long and the run must stay cancellable.
func (c *controller) makePlan(e machine.MakePlan) {
	ctx, abort := context.WithCancel(context.Background())
	c.abortPlan = abort
	go func() {
		defer abort()
		var planned machine.Planned
		c.recorder.AwaitBackground() // which reads the plan that may now be replaced
		if e.Learned != nil {
			c.recorder.NoteLearned(e.Learned)
			planned.Blueprint, planned.Err = c.planner.PlanOn(ctx, e.Learned.Results)
		} else {
			planned.Blueprint, planned.Err = c.planner.Plan(ctx, e.Damage)
		}
		c.System.Send(c.self, planned)
	}()
}

// cutOff does not hold back events either, since other regions may be running.
func (c *controller) cutOff(e machine.CutOff) {
	go func() {
		b, warnings := c.planner.CutOff(c.uncancelled, e.Blueprint, e.Progress)
		c.System.Send(c.self, machine.CutOffDone{Blueprint: b, Warnings: warnings})
	}()
}

// record publishes a report once it is in the history. If that fails, the end of the run tries again and warns.
func (c *controller) record() {
	report := c.report()
	c.await(func() { _ = c.note(report) }, func() { c.run.publish(report) })
}

// revise records an update. The planner is idle, since the machine takes no update while the run plans.
func (c *controller) revise(e machine.Revise) {
	changes := c.planner.Revise(e.Plan, e.Rekeyed)
	c.run.addPlan(e.Plan)
	c.Log.Info("run is updated", "run", c.run.id)
	report := c.report()
	var err error
	c.await(func() { err = c.note(report, changes...) }, func() {
		if err != nil {
			c.feed(machine.RevisionUnrecorded{Rekeyed: e.Rekeyed})
		}
	})
}

// finish makes the last report, and has it recorded.
func (c *controller) finish(e machine.Finish) {
	last := c.report()
	if e.Blueprint == nil {
		c.last = last
		c.recorded = true // nobody knows the id of a run that was never planned
		return
	}
	state := strings.ToLower(strings.TrimPrefix(last.State.String(), "RUN_STATE_"))
	if !c.run.Tenure.Lost() {
		c.Log.Info("run has ended", "run", c.run.id, "state", state, "error", last.Failure.GetMessage())
	}
	var recorded bool
	c.await(func() { recorded = c.recorder.Finish(c.uncancelled, e, last) }, func() {
		c.last = last
		c.recorded = recorded
	})
}

// answer replies with a report that it also publishes, so that whoever asks next sees nothing older.
func (c *controller) answer(e machine.Answer) {
	answer := reply{update: e.Update, err: e.Err}
	if c.run.Tenure.Lost() {
		answer.err = ErrMoved
	} else if e.Err == nil {
		report := c.last
		if report == nil {
			report = c.report()
			c.run.publish(report)
		}
		answer.report = record.WithLogTail(report)
	}
	c.replies[e.ID] <- answer
	delete(c.replies, e.ID)
}
