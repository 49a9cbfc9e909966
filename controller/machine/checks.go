package machine

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// This file holds how a run that an assert has failed goes on to find the other asserts that fail.
//
// Once its regions have stopped, it runs rounds. A round is one region with just the steps that the undecided asserts need, in which
// those that have failed pass their rows on. Rounds belong to an attempt of their own that saves nothing, and they have no writer and
// none of users' code. So rows that break a rule have no effect outside the run.

// checks is the state of those rounds.
type checks struct {
	// failed is the attempt that the run reports and ends with.
	failed *attempt
	// passed marks the asserts that hold, and barred the steps that no round may have.
	passed, barred []bool
	// round is the latest. It has been told to stop if stopped is set, and decided says that a step has failed in it.
	round            region.Region
	stopped, decided bool
}

// checkOn starts a round if there is one to run, and reports whether it has. No region may be running.
func (m *Machine) checkOn() bool {
	if m.checks == nil && !m.beginChecks() {
		return false
	}
	c, a := m.checks, m.current
	if m.concludeRound() && !m.cancelled && !m.paused {
		c.round = m.nextRound()
		c.stopped = false
		c.decided = false
		if len(c.round.Steps) > 0 {
			m.startRegion(c.round)
			return true
		}
	}
	m.discard(a.leftovers(true))
	m.current = c.failed
	m.checks = nil
	m.failure = m.failureOfChecks()
	return false
}

// beginChecks reports whether the run has failed for an assert, in a plan whose steps can run again as they did.
func (m *Machine) beginChecks() bool {
	a := m.current
	if m.failure == nil || len(a.Plan.Loops) > 0 || len(m.updates) > 0 {
		return false
	}
	step := a.stepOf(m.failure)
	if step < 0 || !a.Plan.Steps[step].Checks {
		return false
	}
	m.broken = map[int]*pb.Failure{step: m.failure}
	m.checks = &checks{failed: a, passed: make([]bool, len(a.steps)), barred: make([]bool, len(a.steps))}
	m.current = a.forChecks()
	m.current.waived[step] = true
	for i, step := range a.Plan.Steps {
		m.checks.passed[i] = a.finished(i) && m.broken[i] == nil
		m.checks.barred[i] = step.Observed // it may cost money, or have effects. A writer is above no assert.
	}
	return true
}

// stepOf returns the step that has a failure, or -1.
func (a *attempt) stepOf(failure *pb.Failure) int {
	return slices.IndexFunc(a.Plan.Steps, func(s *plan.Step) bool { return s.ID == failure.GetStep() })
}

// forChecks returns an attempt that can read this one's complete results, and whose own go into no catalog.
func (a *attempt) forChecks() *attempt {
	next := newAttempt(a.Blueprint)
	next.waived = map[int]bool{}
	for id := range next.regions {
		next.regions[id] = regionRun{state: ended, starts: a.regions[id].starts + 1}
	}
	for i, s := range a.steps {
		next.mixed[i] = true
		next.steps[i].execution = s.execution
		for output, p := range s.ports {
			next.steps[i].ports[output] = portRun{location: p.location, stored: p.stored, faults: p.faults}
		}
	}
	return next
}

// concludeRound takes note of what the latest round has found, and reports whether that is anything. If not, as after the loss of a
// node, another would be no more likely to.
func (m *Machine) concludeRound() bool {
	c, a := m.checks, m.current
	complete := true
	for _, step := range c.round.Steps {
		c.passed[step] = c.passed[step] || a.finished(step)
		complete = complete && a.finished(step)
		a.steps[step].finished = 0
		for _, port := range a.Schedule.Plan.Ports(step) {
			if p := a.port(port); p.location == "" && p.written != "" {
				m.emit(Discard{p.written})
				*p = portRun{}
				complete = false
			}
		}
	}
	a.regions[c.round.ID].starts++
	return complete || c.decided
}

// nextRound returns the first region that the undecided asserts need and that can start, with just the steps that they need. It has
// none if no such assert can be reached.
func (m *Machine) nextRound() region.Region {
	c, a := m.checks, m.current
	unreachable := slices.Clone(c.barred)
	for i := range a.steps {
		unreachable[i] = unreachable[i] || slices.ContainsFunc(a.linksToCompute(i), func(link int) bool { return unreachable[a.Plan.Links[link].From] })
	}
	needed := make([]bool, len(a.steps))
	waits := map[int]bool{} // by region
	a.storesOnly = map[region.Port]bool{}
	for i, step := range slices.Backward(a.Plan.Steps) {
		needed[i] = needed[i] || step.Checks && !c.passed[i] && !a.waived[i] && !unreachable[i]
		if !needed[i] {
			continue
		}
		for _, link := range a.linksToCompute(i) {
			from := a.Schedule.Plan.Links[link].From
			needed[from.Step] = true
			if a.Schedule.Status[link] == region.Materialized {
				a.storesOnly[from] = true
				waits[a.Schedule.RegionOf[i]] = true
			}
		}
	}
	for _, r := range a.Schedule.Regions {
		r.Steps = slices.DeleteFunc(slices.Clone(r.Steps), func(step int) bool { return !needed[step] })
		if len(r.Steps) > 0 && !waits[r.ID] {
			return r
		}
	}
	return region.Region{}
}

// linksToCompute returns the links into a step that no stored result serves.
func (a *attempt) linksToCompute(step int) []int {
	return slices.DeleteFunc(slices.Clone(a.Plan.Steps[step].Links), func(link int) bool { return a.reads(link) != "" })
}

// roundFailed takes a failure in a round. That of any step but an assert is not reported, since it may only follow from rows that
// should not have passed. It puts the asserts below out of reach.
func (m *Machine) roundFailed(e *pb.RegionFailed) {
	c, a := m.checks, m.current
	m.stopRound()
	step := a.stepOf(e.Failure)
	if step < 0 || e.Lost || c.decided {
		return
	}
	c.decided = !c.barred[step] && slices.Contains(c.round.Steps, step)
	if a.Plan.Steps[step].Checks && !a.waived[step] && e.DamagedLocation == "" {
		m.broken[step] = e.Failure
		a.waived[step] = true
	} else {
		c.barred[step] = true
	}
}

func (m *Machine) stopRound() {
	if r := m.current.regions[m.checks.round.ID]; r.state == running && !m.checks.stopped {
		m.checks.stopped = true
		m.emit(StopRegion{Ref: r.ref})
	}
}

// failureOfChecks returns one failure with the messages of all asserts that have failed, in the plan's order.
func (m *Machine) failureOfChecks() *pb.Failure {
	steps := slices.Sorted(maps.Keys(m.broken))
	var messages []string
	for _, step := range steps {
		messages = append(messages, m.broken[step].Message)
	}
	failure := proto.CloneOf(m.broken[steps[0]])
	failure.Message = strings.Join(messages, "\n")
	return failure
}

// reportChecking is Report while there are rounds. It shows the attempt that has failed.
func (m *Machine) reportChecking() *pb.Report {
	shown := *m
	shown.current = m.checks.failed
	shown.checks = nil
	return shown.Report()
}
