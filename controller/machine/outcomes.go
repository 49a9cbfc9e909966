package machine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// This file holds how the machine takes what fragments report, and the answers to commits.

func (m *Machine) portWritten(e *pb.PortWritten) {
	a := m.current
	port := region.Port{Step: int(e.Step), Output: int(e.Output)}
	p := a.port(port)
	if e.Warning != "" && !p.warned {
		p.warned = true
		m.warnf("%s was not saved: %s", a.PlanPort(port).Name, e.Warning)
	}
	p.checkpoint(e)
	if !e.Whole {
		return
	}
	p.faults = append(p.faults, e.Faults...)
	p.shares++
	m.commitIfDue(port)
}

// commitIfDue commits a port that all workers have written, once it is known what its rows depend on. News of the steps
// above may come later than the port's own, from another node.
func (m *Machine) commitIfDue(port region.Port) {
	a := m.current
	p := a.port(port)
	executions, known := a.executionsOf(port.Step)
	if !known || p.shares != a.steps[port.Step].workers {
		return
	}
	slices.SortFunc(p.parts, func(x, y *pb.Part) int { return strings.Compare(x.Name, y.Name) })
	placeFaults(p.faults, p.parts)
	m.emit(Commit{
		Blueprint: a.Blueprint, Port: port, Location: p.written, Parts: p.parts,
		Executions: executions, Cost: a.cost(port.Step), Mixed: a.mixed[port.Step], Faulty: len(p.faults) > 0,
	})
	a.regions[a.Schedule.RegionOf[port.Step]].commits++
	p.committing = true
	p.shares = 0
	p.parts = nil
}

// placeFaults counts, for each of a result's faults, the stored batches that come before it.
func placeFaults(faults []*pb.StoredFault, parts []*pb.Part) {
	for _, fault := range faults {
		for _, part := range parts {
			for _, block := range part.Blocks {
				if vec.Position(block.Position).Compare(fault.Position) < 0 {
					fault.BatchesBefore++
				}
			}
		}
	}
}

func (m *Machine) progress(e *pb.StepProgress) {
	a := m.current
	index := int(e.Step)
	a.progress(e)
	m.calls[a.Plan.Steps[index].ID] += e.Calls
	if !e.Done || !a.finished(index) || !slices.Contains(a.Plan.Steps[index].ObservedSteps, index) {
		return
	}
	m.concludeExecution(index, e.Ref)
	for _, step := range a.Schedule.Regions[e.Ref.Region].Steps {
		for _, port := range a.Schedule.Plan.Ports(step) {
			m.commitIfDue(port)
		}
	}
}

func (m *Machine) committed(e Committed) {
	a := m.current
	name := a.PlanPort(e.Port).Name
	p := a.port(e.Port)
	p.committing = false
	switch {
	case e.Err == nil:
		p.location = p.written
		p.listed = e.Listed
		p.stored = e.Rows
		p.verdict = e.Verdict
		if e.Warning != nil {
			m.warnf("%s cannot be reused: %v", name, e.Warning)
		}
	case e.Lapsed && m.plans < maxPlans:
		m.stopRegions()
		m.damaged = cmp.Or(m.damaged, &blueprint.Damage{})
		m.warnf("%v; they are computed again", e.Err)
	case a.Optional(e.Port):
		m.warnf("%s was not saved: %v", name, e.Err)
	default:
		m.failStep(a.Plan.Steps[e.Port.Step], fmt.Errorf("storing its result: %w", e.Err))
	}
	id := a.Schedule.RegionOf[e.Port.Step]
	a.regions[id].commits--
	m.settle(id)
}

func (m *Machine) fragmentFailed(e *pb.RegionFailed) {
	a := m.current
	switch {
	case m.checks != nil:
		m.roundFailed(e)
	case e.Lost:
		if e.UnfitMember != "" {
			m.excluded[e.UnfitMember] = true
			m.warnf("%s", e.Failure.GetMessage())
		}
		m.regionLost(e.Ref, e.Failure.GetMessage())
	case e.NeedsAllRows:
		if !m.stopping() {
			m.stopRegions()
			m.damaged = &blueprint.Damage{Uncontinued: true}
		}
	case e.DamagedLocation == "" || m.plans == maxPlans:
		m.fail(e.Failure)
		if e.Observed != nil {
			a.beforeFailing = append(a.beforeFailing, e.Observed)
		}
	case !m.stopping():
		m.stopRegions()
		m.damaged = &blueprint.Damage{Location: e.DamagedLocation}
		for link := range a.Plan.Links {
			if a.reads(link) == e.DamagedLocation {
				m.warnf("the result of %s was missing or damaged when it was read; it is computed again", a.Plan.Origin(link).Name)
			}
		}
		for _, port := range a.Replaying() {
			if a.ReplayOf(port).Location == e.DamagedLocation {
				m.warnf("the saved slices of %s were missing or damaged when they were read; they are computed again", a.PlanPort(port).Name)
			}
		}
	}
}

// regionLost stops the rest of a region. It starts again only when all of its fragments have ended or been given up. By
// then a dead node is known to be dead, and an operator's error, which also breaks streams, has been heard.
func (m *Machine) regionLost(ref *pb.RegionRef, cause string) {
	r := &m.current.regions[ref.Region]
	if m.checks != nil {
		m.stopRound()
	} else if r.lost == "" && !m.stopping() {
		m.emit(StopRegion{Ref: ref})
	}
	r.lost = cmp.Or(r.lost, cause)
}

func (m *Machine) fragmentLost(e FragmentLost) {
	m.excluded[e.Member.Id] = true
	m.regionLost(e.Ref, e.Cause)
	m.current.regions[e.Ref.Region].lost = e.Cause // a better cause than the broken streams that may have come first
	m.fragmentEnded(int(e.Ref.Region), e.Member.Id)
}

func (m *Machine) fragmentEnded(id int, member string) {
	delete(m.current.regions[id].fragments, member)
	delete(m.current.regions[id].changing, member)
	m.settle(id)
}

// settle ends a region's start once all of its fragments have ended and all of its commits are answered.
func (m *Machine) settle(id int) {
	a := m.current
	r := &a.regions[id]
	if len(r.fragments)+r.commits > 0 {
		return
	}
	r.state = ended
	a.running--
	switch {
	case m.stopping():
		m.noteBases(id)
	case a.regionComplete(id):
		m.noteBases(id)
		m.endRound(id)
	case r.lost == "" || r.lastTry && !r.watched:
		m.fail(pb.FailureOf(errors.New("a worker stopped before it had finished")))
	default:
		m.warnf("region %d started again: %s", id, r.lost)
		m.emit(Restarting{Region: id, Cause: r.lost})
		m.restarts++
		m.keepSlices(id)
		m.discard(a.rewind(id))
	}
	m.advance()
}
