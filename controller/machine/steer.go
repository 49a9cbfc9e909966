package machine

import (
	"slices"

	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how the machine takes requests to pause, resume and update, and passes them on to running regions.

// request is a Pause, Resume or Update that has not been answered.
type request struct {
	id RequestID
	// plan is nil unless it is an update. at is when that was asked for, in Unix nanoseconds.
	plan *plan.Plan
	at   int64
	// update is set once the plan is accepted, unless it changes nothing.
	update *pb.Update
}

func (m *Machine) answer(r request, err error) { m.emit(Answer{ID: r.id, Update: r.update, Err: err}) }

// steeringState is what a region's present start has been told.
type steeringState struct {
	paused   bool
	revision int32
	// orders counts those sent, and obeyed has each member's last.
	orders int64
	obeyed map[string]int64
	// due says that the region has yet to hear of the newest plan.
	due bool
	// pending holds the steps whose processors have yet to be replaced.
	pending []int
	// changing holds the members that are still applying a change. The next change waits for them, since it may have
	// another scope and must not overtake.
	changing map[string]bool
	// watched says that a change was sent which has the region start again if a join on its way has spilled.
	watched bool
}

func (m *Machine) setPaused(id RequestID, paused bool) {
	m.paused = paused
	if paused && m.checks != nil {
		m.stopRound() // the run has failed, so it may as well end
	}
	m.requests = append(m.requests, request{id: id})
	m.advance()
}

func (m *Machine) requestUpdate(r request) {
	if m.planning || m.damaged != nil || m.current.comparing {
		m.deferred = append(m.deferred, r)
		return
	}
	var err error
	r.update, err = m.update(r)
	if err != nil {
		m.answer(r, Refused(err))
		return
	}
	m.requests = append(m.requests, r)
}

// takeDeferred takes up the updates that came while the run was planning again, or comparing.
func (m *Machine) takeDeferred() {
	deferred := m.deferred
	m.deferred = nil
	for _, r := range deferred {
		m.requestUpdate(r)
	}
}

// steer sends the orders that are due, and answers the requests that have been carried out.
func (m *Machine) steer() {
	obeyed, changed := true, true
	for id := range m.current.regions {
		r := &m.current.regions[id]
		if r.state == running && r.lost == "" && !m.stopping() {
			m.steerRegion(id)
		}
		if len(m.requests) > 0 && len(r.fragments) > 0 {
			obeyed = obeyed && r.paused == m.paused && r.allObeyed()
			changed = changed && !r.due && len(r.pending)+len(r.changing) == 0
		}
	}
	m.requests = slices.DeleteFunc(m.requests, func(r request) bool {
		done := obeyed
		if r.plan != nil {
			done = m.paused || obeyed && changed
		}
		done = done && m.failure == nil && !m.cancelled
		if done {
			m.answer(r, nil)
		}
		return done
	})
}

// allObeyed reports whether each of a region's fragments has obeyed its last order.
func (r *regionRun) allObeyed() bool {
	for member := range r.fragments {
		if r.obeyed[member] != r.orders {
			return false
		}
	}
	return true
}

// steerRegion sends a running region one order with all that it has not been told. A paused region hears of no update.
func (m *Machine) steerRegion(id int) {
	r := &m.current.regions[id]
	order := &pb.Steer{Ref: r.ref, Number: r.orders + 1, Paused: m.paused}
	if !m.paused && len(r.pending) > 0 && len(r.changing) == 0 {
		order.Change, _ = m.current.scope(m.current.Plan, id, r.pending) // it was checked when the last of them was accepted
		for member := range r.fragments {
			r.changing[member] = true
		}
		r.pending = nil
		r.watched = r.watched || len(order.Change.Watched) > 0
	}
	if r.paused == m.paused && order.Change == nil && (m.paused || !r.due) {
		return
	}
	if r.due && !m.paused {
		r.due = false
		r.revision = m.revision()
		order.Job = m.current.Plan.Job
	}
	r.paused = m.paused
	r.orders = order.Number
	order.Revision = r.revision
	m.emit(SteerRegion{order})
}

// answerAll ends the requests that the end of the run has overtaken.
func (m *Machine) answerAll() {
	for _, r := range slices.Concat(m.requests, m.deferred) {
		err := TooLate(&pb.Report{Run: m.config.Run, State: m.state, Failure: m.failure})
		if r.update != nil && m.state == pb.RunState_RUN_STATE_COMPLETED {
			err = nil
		}
		m.answer(r, err)
	}
	m.requests, m.deferred = nil, nil
}

// TooLate returns the error for a request that comes after a run has ended with a report.
func TooLate(last *pb.Report) error {
	switch last.State {
	case pb.RunState_RUN_STATE_FAILED:
		return &pb.Failure{Kind: pb.FailureKind_FAILURE_KIND_FAILED, Message: "run " + last.Run + " has failed: " + last.Failure.GetMessage()}
	case pb.RunState_RUN_STATE_CANCELLED:
		return pb.Invalidf("run %s was cancelled", last.Run)
	}
	return pb.Invalidf("run %s has completed already", last.Run)
}

// Refused returns the error for an update that a run does not take.
func Refused(why error) error {
	return pb.Invalidf("the update is refused, and the run goes on as it was: %v", why)
}
