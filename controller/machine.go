package controller

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

const (
	// maxRegions is how many regions of one run may hold memory at once.
	maxRegions = 8
	// maxAttempts is how often a run plans. The second plan checks all that it will read, so only fresh damage needs more.
	maxAttempts = 4
)

// Events, besides the workers' messages and CancelRun.
type (
	// planned answers makePlan.
	planned struct {
		blueprint *blueprint
		err       error
	}
	// committed answers commit. With err the result is absent. Else it is whole, and listed if it is in the catalog;
	// warning says why one that should be is not.
	committed struct {
		port         region.Port
		listed       bool
		err, warning error
	}
)

// Effects, besides StartRegion and StopRegion.
type (
	makePlan  struct{ damaged *damage }
	abortPlan struct{}
	// commit writes a port's manifest and then its catalog row. Its answer must be the machine's next event but for
	// the answers to commits before it.
	commit struct {
		port  region.Port
		parts []*pb.Part
	}
	discard struct{ location string }
	// finish is the last effect.
	finish struct{}
)

// machine decides what a run does next. It does no I/O and has no clock.
type machine struct {
	run, node string
	batchRows int32

	state   pb.RunState
	attempt int32
	// current is nil until the run is first planned.
	current  *attempt
	planning bool
	// Once any of these is set, no region starts, and the running ones are stopped.
	failure   *pb.Failure
	cancelled bool
	damaged   *damage

	workersStarted int32
	// ranBefore marks the steps that finished under an earlier plan of this run.
	ranBefore map[int]bool
	warnings  []string
	effects   []any
}

func newMachine(run, node string, batchRows int32) *machine {
	return &machine{run: run, node: node, batchRows: batchRows, state: pb.RunState_RUN_STATE_RUNNING, ranBefore: map[int]bool{}}
}

// start returns the first effects.
func (m *machine) start() []any {
	m.planning = true
	return []any{makePlan{}}
}

// handle takes an event and returns the effects, which the caller carries out in order.
func (m *machine) handle(event any) []any {
	if m.state != pb.RunState_RUN_STATE_RUNNING {
		return nil
	}
	if e, ok := event.(interface{ GetRef() *pb.RegionRef }); ok && (m.planning || e.GetRef().Attempt != m.attempt) {
		return nil
	}
	m.effects = nil
	switch e := event.(type) {
	case planned:
		m.planned(e)
	case *pb.StepProgress:
		m.current.progress(e)
	case *pb.PortWritten:
		m.portWritten(e)
	case committed:
		m.committed(e)
	case *pb.RegionFailed:
		m.regionFailed(e)
	case *pb.RegionEnded:
		m.regionEnded(int(e.Ref.Region))
	case *pb.CancelRun:
		m.stopRegions()
		if m.cancelled = true; m.planning {
			m.effects = append(m.effects, abortPlan{})
		}
	}
	return m.effects
}

func (m *machine) stopping() bool { return m.failure != nil || m.cancelled || m.damaged != nil }

func (m *machine) ref(id int) *pb.RegionRef {
	return &pb.RegionRef{Run: m.run, Attempt: m.attempt, Region: int32(id)}
}

func (m *machine) planned(e planned) {
	m.planning = false
	if e.err != nil {
		if !m.cancelled {
			m.failure = pb.FailureOf(e.err)
		}
		m.end()
		return
	}
	if m.current != nil {
		for step, retained := range m.current.schedule.Retained {
			m.ranBefore[step] = m.ranBefore[step] || retained && m.current.finished(step)
		}
	}
	m.current, m.warnings = newAttempt(e.blueprint), append(m.warnings, e.blueprint.warnings...)
	m.advance()
}

// advance starts the regions whose inputs are all there or, when none is running or can start, ends the attempt.
func (m *machine) advance() {
	a := m.current
	for _, r := range a.schedule.Regions {
		if m.stopping() || a.running == maxRegions {
			break
		}
		if a.regions[r.ID] == waiting && !slices.ContainsFunc(r.After, func(id int) bool { return a.regions[id] != ended }) {
			a.regions[r.ID], a.running = running, a.running+1
			order := &pb.StartRegion{Ref: m.ref(r.ID), Steps: a.tasks(r), BatchRows: m.batchRows}
			for _, task := range order.Steps {
				m.workersStarted += task.Workers
			}
			m.effects = append(m.effects, order)
		}
	}
	if a.running > 0 {
		return
	}
	again := m.damaged != nil && m.failure == nil && !m.cancelled
	for _, location := range a.leftovers(again) {
		m.effects = append(m.effects, discard{location})
	}
	if !again {
		m.end()
		return
	}
	m.effects = append(m.effects, makePlan{m.damaged})
	m.attempt, m.planning, m.damaged = m.attempt+1, true, nil
}

func (m *machine) end() {
	switch {
	case m.failure != nil:
		m.state = pb.RunState_RUN_STATE_FAILED
	case m.cancelled && (m.current == nil || !m.current.complete()):
		m.state = pb.RunState_RUN_STATE_CANCELLED
	default:
		m.state = pb.RunState_RUN_STATE_COMPLETED
	}
	m.effects = append(m.effects, finish{})
}

// stopRegions is called just before the first reason to stop is noted.
func (m *machine) stopRegions() {
	if m.stopping() || m.current == nil {
		return
	}
	for id, state := range m.current.regions {
		if state == running {
			m.effects = append(m.effects, &pb.StopRegion{Ref: m.ref(id)})
		}
	}
}

func (m *machine) fail(failure *pb.Failure) {
	m.stopRegions()
	if m.failure == nil && !m.cancelled {
		m.failure = failure
	}
}

func (m *machine) warnf(format string, args ...any) {
	if warning := pb.Clean(fmt.Sprintf(format, args...)); !slices.Contains(m.warnings, warning) {
		m.warnings = append(m.warnings, warning)
	}
}

func (m *machine) portWritten(e *pb.PortWritten) {
	a, port := m.current, region.Port{Step: int(e.Step), Output: int(e.Output)}
	p := a.port(port)
	if e.Warning != "" && !p.warned {
		p.warned = true
		m.warnf("%s was not saved: %s", a.blueprint.port(port).Name, e.Warning)
	}
	if !e.Whole {
		return
	}
	if e.Part != nil {
		p.parts = append(p.parts, e.Part)
	}
	if p.shares++; p.shares == a.schedule.Workers[port.Step] {
		slices.SortFunc(p.parts, func(x, y *pb.Part) int { return strings.Compare(x.Name, y.Name) })
		m.effects, p.parts = append(m.effects, commit{port, p.parts}), nil
	}
}

func (m *machine) committed(e committed) {
	a := m.current
	store, name := a.schedule.Stores[e.port], a.blueprint.port(e.port).Name
	switch {
	case e.err == nil:
		p := a.port(e.port)
		if p.location, p.listed = store.Location, e.listed; e.warning != nil {
			m.warnf("%s cannot be reused: %v", name, e.warning)
		}
	case optional(store):
		m.warnf("%s was not saved: %v", name, e.err)
	default:
		step := a.plan.Steps[e.port.Step]
		failure := pb.FailureOf(fmt.Errorf("%s: storing its result: %w", step.Where, e.err))
		failure.Step = step.ID
		m.fail(failure)
	}
}

func (m *machine) regionFailed(e *pb.RegionFailed) {
	if e.DamagedLocation == "" || m.attempt+1 == maxAttempts {
		m.fail(e.Failure)
		return
	}
	if a := m.current; !m.stopping() {
		m.stopRegions()
		m.damaged = &damage{e.DamagedLocation}
		port := a.plan.Origin(slices.Index(a.schedule.Reads, e.DamagedLocation))
		m.warnf("the result of %s was missing or damaged when it was read; it is computed again", port.Name)
	}
}

func (m *machine) regionEnded(id int) {
	a := m.current
	if a.regions[id] != running {
		return
	}
	a.regions[id], a.running = ended, a.running-1
	if !m.stopping() && !a.regionComplete(id) {
		m.fail(pb.FailureOf(errors.New("a worker stopped before it had finished")))
	}
	m.advance()
}
