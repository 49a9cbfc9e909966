package machine

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

const (
	// maxRegions is how many regions of one run may hold memory at once.
	maxRegions = 8
	// maxPlans is how often a run may plan. The second plan checks every byte that it will read, so only fresh damage
	// leads to a third.
	maxPlans = 4
	// maxRestarts is how often a region starts again after a loss. The last time it runs on the controller's node alone,
	// where there is nothing left to lose.
	maxRestarts = 4
	// membersPerRestart is how many members earn a region one more restart. A large cluster loses nodes more often, and
	// would be far slower on one.
	membersPerRestart = 50
)

// Config is what is fixed for the whole of a run.
type Config struct {
	// Run is the run's id.
	Run string
	// Self is the node that the controller is on.
	Self *pb.Member
	// Workers is the count for steps that ask for none, or 0 for one on each core of the cluster.
	Workers   int
	BatchRows int32
	// Memory is the run's budget on each node, or 0 for the node's own.
	Memory int64
	Joins  pb.Joins
	// Term is above 0 if the run has had other controllers. Paused says that the last of those had paused it.
	Term   int64
	Paused bool
	// CallsMark returns a finished step's pb.Execution.CallsMark. It is not ok if the step has had no row in that attempt.
	CallsMark func(step int, attempt int32) (mark uint64, ok bool)
}

// Machine is the state of one run. It is not safe for concurrent use.
type Machine struct {
	config  Config
	members []*pb.Member
	// excluded holds the ids of members that were lost once or cannot use the warehouse. They get no more work.
	excluded map[string]bool

	state              pb.RunState
	admitted, planning bool
	// plans counts how often the run has planned.
	plans int
	// current is nil until the run is first planned.
	current *attempt
	// Once any of these three is set, no region starts, and the running ones are stopped.
	failure   *pb.Failure
	cancelled bool
	damaged   *blueprint.Damage
	// checks is nil unless the run has failed, and is looking for further asserts that fail. Only its rounds start then. broken
	// has the failure of each such assert, by step.
	checks *checks
	broken map[int]*pb.Failure

	paused bool
	// holding says that Hold has come.
	holding bool
	// requests wait for the running regions to obey, and deferred ones for planning or a comparison to end.
	requests, deferred []request
	// updates holds those that were accepted.
	updates []*pb.Update

	// starts counts the starts of all regions, and so gives each its attempt number.
	starts, restarts, workersStarted int32
	// ranBefore marks the steps that finished under an earlier plan of this run, and ranEarlier has the reports of those of
	// its learning plans. Both are by id.
	ranBefore  map[string]bool
	ranEarlier map[string]*pb.StepReport
	// unlisted holds the locations of the results that learning plans have handed over, and that are not in the catalog.
	unlisted []string
	// calls counts, by the step's id, the rows that users' code has been called for in all attempts.
	calls    map[string]int64
	warnings []string
	log      runLog
	// effects collects what the present call of Handle returns.
	effects []Effect
}

// New returns the machine of a run that has just been submitted, and its first effects.
func New(config Config) (*Machine, []Effect) {
	m := &Machine{
		config: config, state: pb.RunState_RUN_STATE_RUNNING, planning: true, paused: config.Paused, starts: int32(config.Term) * attemptsPerTerm,
		excluded: map[string]bool{}, ranBefore: map[string]bool{}, ranEarlier: map[string]*pb.StepReport{}, calls: map[string]int64{},
	}
	return m, []Effect{MakePlan{}}
}

// Handle takes an event and returns its effects, which the caller carries out in order. After Finish it ignores all events.
func (m *Machine) Handle(event Event) []Effect {
	if m.finished() || m.isStale(event) {
		return nil
	}
	m.effects = nil
	switch e := event.(type) {
	case MembersChanged:
		m.members = e.Members
		return nil
	case Admitted:
		m.admitted = true
		m.advance()
	case Hold:
		m.holding = true
	case Planned:
		m.planned(e)
	case CutOffDone:
		m.cutOffDone(e)
	case Committed:
		m.committed(e)
	case RevisionUnrecorded:
		for _, step := range e.Rekeyed {
			m.current.mixed[step] = true
		}
	case Cancel:
		m.cancel(e.Failure)
	case Pause:
		m.setPaused(e.ID, true)
	case Resume:
		m.setPaused(e.ID, false)
	case Update:
		m.requestUpdate(request{id: e.ID, plan: e.Plan, at: e.UnixNanos})
	case Progress:
		m.progress(e.StepProgress)
	case Printed:
		m.log.add(m.current.Plan.Steps[e.Step].ID, e.Printed)
	case PortWritten:
		m.portWritten(e.PortWritten)
	case Steered:
		m.current.regions[e.Ref.Region].obeyed[e.Member] = e.Number
	case Changed:
		delete(m.current.regions[e.Ref.Region].changing, e.Member)
	case FragmentFailed:
		m.fragmentFailed(e.RegionFailed)
	case FragmentEnded:
		m.fragmentEnded(int(e.Ref.Region), e.Member)
	case FragmentLost:
		m.fragmentLost(e)
	}
	if len(m.requests)+len(m.updates) > 0 && !m.finished() {
		m.steer()
	}
	return m.effects
}

func (m *Machine) emit(effect Effect) { m.effects = append(m.effects, effect) }

// isStale reports whether an event comes from a start of a region that is over.
func (m *Machine) isStale(event Event) bool {
	e, ok := event.(fragmentEvent)
	return ok && (m.current == nil || !m.current.isRunning(e.GetRef()))
}

func (m *Machine) finished() bool { return m.state != pb.RunState_RUN_STATE_RUNNING }

func (m *Machine) stopping() bool { return m.failure != nil || m.cancelled || m.damaged != nil }

func (m *Machine) cancel(failure *pb.Failure) {
	m.fail(failure)
	if m.planning {
		m.emit(AbortPlan{})
	}
	m.cancelled = true
	m.advance()
}

func (m *Machine) planned(e Planned) {
	m.planning = false
	m.plans++
	if e.Err != nil {
		m.fail(pb.FailureOf(e.Err))
		m.end()
		return
	}
	if m.current != nil {
		for step, retained := range m.current.Schedule.Retained {
			id := m.current.Plan.Steps[step].ID
			m.ranBefore[id] = m.ranBefore[id] || retained && m.current.finished(step)
		}
	}
	m.current = newAttempt(e.Blueprint)
	for _, warning := range e.Blueprint.Warnings {
		m.warnf("%s", warning)
	}
	m.takeDeferred()
	m.advance()
	if !m.finished() {
		m.emit(Record{})
	}
}

// advance starts the regions whose inputs are all there or, when none is running or can start, ends the attempt.
func (m *Machine) advance() {
	a := m.current
	if m.planning || m.cutOffIfDue() {
		return
	}
	for _, r := range a.Schedule.Regions {
		if m.stopping() || a.running == maxRegions {
			break
		}
		if a.isReady(r) {
			if !m.admitted || m.paused || m.holds() {
				return
			}
			m.startRegion(r)
		}
	}
	if a.running > 0 || m.checkOn() {
		return
	}
	a = m.current
	again := m.damaged != nil && m.failure == nil && !m.cancelled
	m.discard(a.leftovers(again))
	if !m.stopping() {
		m.failIfDifferent()
	}
	if !m.stopping() && a.Plan.Learning != nil {
		m.planOn()
		return
	}
	if !again {
		m.end()
		return
	}
	m.emit(MakePlan{Damage: m.damaged})
	m.planning = true
	m.damaged = nil
}

func (m *Machine) discard(locations []string) {
	for _, location := range locations {
		m.emit(Discard{location})
	}
}

func (m *Machine) startRegion(r region.Region) {
	a := m.current
	a.regions[r.ID].lastTry = a.regions[r.ID].restarts >= maxRestarts+len(m.members)/membersPerRestart
	var others []*pb.Member
	if !a.regions[r.ID].lastTry {
		others = without(m.members, func(id string) bool { return id == m.config.Self.Id || m.excluded[id] })
		others = slices.DeleteFunc(others, (*pb.Member).GetDraining)
	}
	ref := &pb.RegionRef{Run: m.config.Run, Attempt: m.starts, Region: int32(r.ID)}
	m.starts++
	order, unclaimed := a.start(r, ref, newPlacer(m.config.Self, others), m.config)
	order.BatchRows = m.config.BatchRows
	order.Controller = m.config.Self
	order.Memory = m.config.Memory
	order.Revision = m.revision()
	a.regions[r.ID].revision = order.Revision
	for _, task := range order.Steps {
		m.workersStarted += int32(len(task.Places))
	}
	if len(unclaimed) > 0 {
		m.emit(Claim{unclaimed})
	}
	m.emit(StartRegion{Order: order, Job: a.Plan.Job})
}

func (m *Machine) end() {
	switch {
	case m.failure != nil:
		m.state = pb.RunState_RUN_STATE_FAILED
	case m.cancelled && (m.current == nil || !m.current.complete() || m.current.Plan.Learning != nil):
		m.state = pb.RunState_RUN_STATE_CANCELLED
	default:
		m.state = pb.RunState_RUN_STATE_COMPLETED
	}
	if m.current == nil {
		m.emit(Finish{})
	} else {
		m.discardHandovers()
		m.emit(Finish{Blueprint: m.current.Blueprint, Steps: m.current.outcomes()})
	}
	m.answerAll()
}

// stopRegions orders the running regions to stop, unless that has been done. Call it before noting the reason to stop.
func (m *Machine) stopRegions() {
	if m.checks != nil {
		m.stopRound()
	}
	if m.stopping() || m.current == nil {
		return
	}
	for _, r := range m.current.regions {
		if r.state == running {
			m.emit(StopRegion{Ref: r.ref})
		}
	}
}

// failStep fails the run with an error of one step.
func (m *Machine) failStep(step *plan.Step, err error) {
	failure := pb.FailureOf(fmt.Errorf("%s: %w", step.Where, err))
	failure.Step = step.ID
	m.fail(failure)
}

// fail stops the run. Only the first failure counts, and none after a cancellation.
func (m *Machine) fail(failure *pb.Failure) {
	m.stopRegions()
	if m.failure == nil && !m.cancelled {
		m.failure = failure
	}
}

func (m *Machine) warnf(format string, args ...any) {
	warning := pb.Clean(fmt.Sprintf(format, args...))
	if !slices.Contains(m.warnings, warning) {
		m.warnings = append(m.warnings, warning)
	}
}
