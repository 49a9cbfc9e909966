package machine

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

type regionState uint8

const (
	waiting regionState = iota
	running
	ended
)

// attempt is how far one blueprint has been carried out.
type attempt struct {
	*blueprint.Blueprint
	estimates *plan.Estimates
	regions   []regionRun
	running   int
	steps     []stepRun
	loops     []loopRun
	// mixed marks the steps whose rows may come from the settings both before and after an update: those at and below a
	// step that was changed after it had begun.
	mixed []bool
	// moved has the new locations of the ports that an update gave other keys before they had begun.
	moved map[region.Port]string
	// kept has the finished slices of the ports whose regions were lost.
	kept map[region.Port]kept
	// beforeFailing is what code had read when it failed.
	beforeFailing []*pb.Observed
	// comparisonDue says that early cut-off may be able to decide something, and comparing that it has been asked to.
	comparisonDue, comparing bool
	// These are nil unless the attempt is for checks. waived marks the asserts that pass all rows on, and storesOnly the ports to store.
	waived     map[int]bool
	storesOnly map[region.Port]bool
}

// regionRun is the state of one region in an attempt.
type regionRun struct {
	state regionState
	// ref names its latest start, and fragments holds the members whose share of that has not ended.
	ref       *pb.RegionRef
	fragments map[string]bool
	tasks     []*pb.StepTask
	steeringState
	// commits counts the Commit effects that have not been answered.
	commits int
	// lost is why the latest start cannot finish, or "".
	lost string
	// starts counts the region's earlier starts, in all rounds of a loop.
	starts int
	// restarts counts the starts in this round that were lost, but for those that an update may have ended.
	restarts int
	// lastTry says that the latest start has the controller's node alone, since too many were lost.
	lastTry bool
}

// stepRun is the state of one step in an attempt.
type stepRun struct {
	workers int
	nodes   []string
	// shuffled says that its table was divided among those.
	shuffled bool
	// These are summed over the workers.
	busy, held, saving       time.Duration
	rowsIn, bytesIn, spilled int64
	// These count rows by what became of them in users' code. calling is about the time that went by during those calls.
	called, remembered, setAside int64
	calling                      time.Duration
	// finished counts the workers that have finished.
	finished int
	// spared counts the first slices that it does not compute, since an earlier start had finished them.
	spared int
	// earlier is the effort of a loop's earlier rounds.
	earlier effort
	// cutShort says that a limit below stopped the step early, and thinned that a source above left out rows.
	cutShort, thinned bool
	// untouched says that the step's file already held the right bytes.
	untouched bool
	ports     []portRun
	// For an observed step, observed holds each node's account, and execution is made of those once all have come.
	observed  []*pb.Observed
	execution *pb.Execution
}

// effort is the mean time that a step's workers spent working, and waiting for credit.
type effort struct{ busy, held time.Duration }

func (s *stepRun) spent() effort {
	return effort{s.earlier.busy + s.busy/time.Duration(s.workers), s.earlier.held + s.held/time.Duration(s.workers)}
}

// portRun is the state of one output port in an attempt.
type portRun struct {
	rows, bytes int64
	// shares counts the workers whose share is whole, and parts holds their files, until the port is committed.
	shares             int
	parts              []*pb.Part
	warned, committing bool
	// reached has the slice of each worker's last checkpoint.
	reached map[int32]int
	// written is where this run stores the port.
	written string
	// location is set once the port has a complete result, and listed if a saved result's row may point to it.
	location string
	listed   bool
	// stored counts that result's rows.
	stored int64
	// faults says where the result lacks values or rows. With any, it serves only this run.
	faults []*pb.StoredFault
	// verdict is set once that result has been compared with a saved one.
	verdict *Verdict
}

// newAttempt begins with level 0: the skip regions' saved locations are registered, and no worker starts for them.
func newAttempt(b *blueprint.Blueprint) *attempt {
	a := &attempt{
		Blueprint: b,
		regions:   make([]regionRun, len(b.Schedule.Regions)),
		steps:     make([]stepRun, len(b.Plan.Steps)),
		loops:     make([]loopRun, len(b.Plan.Loops)),
		mixed:     make([]bool, len(b.Plan.Steps)),
		kept:      map[region.Port]kept{},
		moved:     map[region.Port]string{},
	}
	for i, step := range b.Plan.Steps {
		a.steps[i] = stepRun{workers: b.Schedule.Workers[i], ports: make([]portRun, len(step.Ports))}
	}
	for _, r := range b.Schedule.Regions {
		if r.Skipped {
			a.skip(r)
		}
	}
	a.comparisonDue = len(b.CutOff.Sparable) > 0
	return a
}

// skip ends a skip region, and registers its saved locations.
func (a *attempt) skip(r region.Region) {
	a.regions[r.ID].state = ended
	for _, step := range r.Steps {
		a.steps[step].workers = 0
	}
	for _, result := range r.Provides {
		*a.port(result.Port) = portRun{stored: result.Rows, location: result.Location, listed: true}
	}
}

func (a *attempt) port(p region.Port) *portRun { return &a.steps[p.Step].ports[p.Output] }

// isRunning reports whether a message is about a region's present start.
func (a *attempt) isRunning(ref *pb.RegionRef) bool {
	id := int(ref.GetRegion())
	return id < len(a.regions) && a.regions[id].state == running && a.regions[id].ref.Attempt == ref.GetAttempt()
}

// isReady reports whether a region waits, and all those that it reads have ended.
func (a *attempt) isReady(r region.Region) bool {
	return a.regions[r.ID].state == waiting && !slices.ContainsFunc(r.After, func(id int) bool { return a.regions[id].state != ended })
}

func (a *attempt) progress(e *pb.StepProgress) {
	s := &a.steps[e.Step]
	s.busy += time.Duration(e.BusyNanos)
	s.saving += time.Duration(e.SavingNanos)
	s.held += time.Duration(e.HeldNanos)
	s.rowsIn += e.RowsIn
	s.called += e.Calls
	s.remembered += e.CallsRemembered
	s.setAside += e.RowsSetAside
	s.calling = max(s.calling, time.Duration(e.CallingNanos))
	s.bytesIn += e.BytesIn
	s.spilled += e.SpilledBytes
	s.cutShort = s.cutShort || e.CutShort
	s.thinned = s.thinned || e.Thinned
	s.untouched = s.untouched || e.Untouched
	s.finished += vec.Bit(e.Done)
	if e.Observed != nil {
		s.observed = append(s.observed, e.Observed)
	}
	for i := range s.ports {
		s.ports[i].rows += e.Rows[i]
		s.ports[i].bytes += e.Bytes[i]
	}
}

// finished reports whether all of a step's workers have, which holds at once for a skipped step.
func (a *attempt) finished(step int) bool { return a.steps[step].finished == a.steps[step].workers }

func (a *attempt) regionComplete(id int) bool {
	for _, step := range a.Schedule.Regions[id].Steps {
		for _, port := range a.Schedule.Plan.Ports(step) {
			if !a.Optional(port) && a.port(port).location == "" {
				return false
			}
		}
		if !a.finished(step) {
			return false
		}
	}
	return true
}

func (a *attempt) complete() bool {
	return !slices.ContainsFunc(a.Schedule.Regions, func(r region.Region) bool { return !a.regionComplete(r.ID) })
}

// leftovers returns the locations that nothing will read again, and forgets them: all that are incomplete, and those
// outside the catalog unless they are this run's answer.
func (a *attempt) leftovers(planningAgain bool) []string {
	var locations []string
	for i, loop := range a.loops {
		locations = append(locations, loop.kept...)
		if loop.carried != "" && loop.kept == nil { // else it is the last of those
			locations = append(locations, loop.carried)
		}
		a.loops[i].carried, a.loops[i].kept = "", nil
	}
	for step := range a.steps {
		for _, port := range a.Schedule.Plan.Ports(step) {
			if k, ok := a.kept[port]; ok {
				locations = append(locations, k.location)
				delete(a.kept, port)
			}
			p := a.port(port)
			answer := p.location != "" && a.Schedule.Stores[port].Purpose == region.ForUser && !planningAgain
			if p.written != "" && !p.listed && !answer {
				locations = append(locations, p.written)
				p.location = ""
			}
		}
	}
	return locations
}

// rewind makes a region wait again, and returns the locations that nothing will read. Complete ports stay, unless
// their rows could differ from those that the region's other ports will get.
func (a *attempt) rewind(id int) (locations []string) {
	r := &a.regions[id]
	*r = regionRun{starts: r.starts + 1, restarts: r.restarts + vec.Bit(!r.watched)}
	for _, step := range a.Schedule.Regions[id].Steps {
		ports := a.steps[step].ports
		repeatable := a.Plan.Steps[step].Repeats() && !a.mixed[step]
		a.steps[step] = stepRun{workers: a.steps[step].workers, ports: ports, earlier: a.steps[step].earlier}
		for i, p := range ports {
			ports[i] = portRun{}
			if p.location != "" && repeatable {
				ports[i] = portRun{written: p.location, location: p.location, listed: p.listed, stored: p.stored, verdict: p.verdict, faults: p.faults}
			} else if p.written != "" && !p.listed {
				locations = append(locations, p.written)
			}
		}
	}
	return locations
}

// took returns how long a step took to compute its rows, as the mean over its workers: in this run, or else when it last ran.
// That leaves out the time to store them, which another run may not have to. It takes in the time of the slices that were reused.
func (a *attempt) took(step int) time.Duration {
	if !a.Schedule.Retained[step] {
		return a.Timings[step]
	}
	s := &a.steps[step]
	took := max(0, s.spent().busy-s.saving/time.Duration(s.workers))
	if sliced := a.Slices[step]; sliced != nil {
		took = took * time.Duration(len(sliced.Computed)) / time.Duration(max(len(sliced.Computed)-s.spared, 1))
		took += sliced.Spared
	}
	return took
}

// cost returns how long a step and all of its ancestors took.
func (a *attempt) cost(step int) time.Duration {
	var total time.Duration
	for i := range a.AtOrAbove(step) {
		total += a.took(i)
	}
	return total
}

// outcomes returns what the attempt has learned of each step.
func (a *attempt) outcomes() []StepOutcome {
	outcomes := make([]StepOutcome, len(a.steps))
	for i, s := range a.steps {
		outcomes[i] = StepOutcome{
			Measured:  a.Schedule.Retained[i] && a.finished(i) && !s.cutShort,
			Busy:      a.took(i),
			Bytes:     make([]int64, len(s.ports)),
			Mixed:     a.mixed[i],
			Execution: cmp.Or(s.execution, a.Reused[i]),
		}
		if s.thinned || s.spared > 0 {
			continue
		}
		for output, p := range s.ports {
			if sliced := a.Slices[i]; sliced == nil || !sliced.Lacking[output] {
				outcomes[i].Bytes[output] = max(p.bytes, 1)
			}
		}
	}
	return outcomes
}
