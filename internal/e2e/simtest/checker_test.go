package simtest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/controller/machine"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// checker keeps the true state of the warehouse, and lists the promises that a history breaks.
type checker struct {
	broken    []string
	blueprint *blueprint.Blueprint
	// results is by location. claimed holds the locations that a sweep would leave alone.
	results map[string]*result
	claimed map[string]bool
	// writes counts the files that were written, which gives each its checksum.
	writes uint64

	fragments []*fragment
	started   map[share]bool
	// givenUp holds the fragments that the machine knows to be lost, and lostMembers their members.
	givenUp     map[share]bool
	lostMembers map[string]bool
	unanswered  map[machine.RequestID]bool
	// pause is the latest request, if that is to pause.
	pause    machine.RequestID
	finishes int
}

// share names one member's fragment of one attempt.
type share struct {
	member  string
	attempt int32
}

func (f *fragment) share() share { return share{f.node.Id, f.order.Ref.Attempt} }

type resultState string

const (
	open       resultState = "open"
	committing resultState = "being committed"
	failed     resultState = "failed"
	complete   resultState = "complete"
	listed     resultState = "listed"
	discarded  resultState = "discarded"
)

// result is what lies at a location.
type result struct {
	state resultState
	// The port is that of a blueprint, in a round of its loop.
	blueprint *blueprint.Blueprint
	port      region.Port
	round     int64
	// workers counts those that were told to write it.
	workers int
	// files has the checksum of each part, by name.
	files map[string]uint64
}

func (r *result) isWhole() bool { return r != nil && (r.state == complete || r.state == listed) }

func newChecker() *checker {
	return &checker{
		results: map[string]*result{}, claimed: map[string]bool{}, started: map[share]bool{}, givenUp: map[share]bool{},
		lostMembers: map[string]bool{}, unanswered: map[machine.RequestID]bool{},
	}
}

func (c *checker) require(holds bool, format string, args ...any) {
	if !holds {
		c.broken = append(c.broken, fmt.Sprintf(format, args...))
	}
}

// event sees what the machine is told.
func (c *checker) event(event machine.Event) {
	switch e := event.(type) {
	case machine.Planned:
		c.blueprint = e.Blueprint
		for _, store := range e.Blueprint.Schedule.Stores {
			c.claimed[store.Location] = true
		}
	case machine.FragmentLost:
		c.givenUp[share{e.Member.Id, e.Ref.Attempt}] = true
		c.lostMembers[e.Member.Id] = true
	case machine.Pause:
		c.unanswered[e.ID] = true
		c.pause = e.ID
	case machine.Resume:
		c.unanswered[e.ID] = true
		c.pause = 0
	}
}

// effect sees what the machine orders.
func (c *checker) effect(effect machine.Effect) {
	switch e := effect.(type) {
	case machine.Claim:
		for _, location := range e.Locations {
			c.claimed[location] = true
		}
	case machine.StartRegion:
		c.ordered(e.Order)
	case machine.Commit:
		c.commit(e)
	case machine.Discard:
		c.discard(e.Location)
	case machine.Forget:
		for _, location := range e.Locations {
			c.discard(location)
		}
	case machine.Answer:
		c.require(c.unanswered[e.ID], "request %d is answered twice", e.ID)
		delete(c.unanswered, e.ID)
		if e.ID == c.pause && e.Err == nil {
			c.require(!c.anyFragment(func(f *fragment) bool { return !f.paused }), "a pause is answered while rows move")
		}
	case machine.Finish:
		c.finishes++
		c.require(!c.anyFragment(func(*fragment) bool { return true }), "the run ends before its workers")
	}
}

// anyFragment reports whether something holds for a fragment that works, and that the machine still counts on.
func (c *checker) anyFragment(holds func(*fragment) bool) bool {
	return slices.ContainsFunc(c.fragments, func(f *fragment) bool { return !f.stopping && !f.node.dead && !c.givenUp[f.share()] && holds(f) })
}

func (c *checker) ordered(order *pb.StartRegion) {
	for _, m := range order.Members {
		c.require(!c.lostMembers[m.Id], "%s gets work after it was lost", m.Name)
		c.require(!m.Draining, "%s gets work while it drains", m.Name)
	}
	for _, location := range inputsOf(order) {
		c.require(c.results[location].isWhole(), "%s is read, and is no whole result", location)
	}
	for _, task := range order.Steps {
		for i, out := range task.Outputs {
			if out.Location == "" {
				continue
			}
			c.require(c.claimed[out.Location], "%s is written without a claim", out.Location)
			c.require(c.results[out.Location] == nil, "%s is given to two attempts", out.Location)
			c.results[out.Location] = &result{
				state: open, blueprint: c.blueprint, port: region.Port{Step: int(task.Step), Output: i}, round: order.Iteration,
				workers: len(task.Places), files: map[string]uint64{},
			}
		}
	}
}

func (c *checker) begun(f *fragment) {
	c.require(!c.started[f.share()], "%s starts attempt %d twice", f.node.Name, f.order.Ref.Attempt)
	c.started[f.share()] = true
	c.fragments = append(c.fragments, f)
}

// write stores a file, and sets its checksum. A node that was given up may still write where nothing is read: sweeps remove that.
func (c *checker) write(f *fragment, location string, part *pb.Part) {
	r := c.results[location]
	c.require(r.state == open || r.state == discarded && c.givenUp[f.share()], "%s writes to %s, which is %s", f.node.Name, location, r.state)
	c.writes++
	part.Checksum = c.writes
	r.files[part.Name] = part.Checksum
}

func (c *checker) commit(e machine.Commit) {
	r := c.results[e.Location]
	if r == nil {
		c.require(false, "%s is committed, and no order named it", e.Location)
		return
	}
	c.require(r.state == open && r.port == e.Port, "%s is committed, and is %s", e.Location, r.state)
	parts := map[string]uint64{}
	for _, part := range e.Parts {
		parts[part.Name] = part.Checksum
		c.require(r.files[part.Name] == part.Checksum, "%s is committed with a part of another attempt", e.Location)
	}
	c.require(len(parts) == r.workers && len(e.Parts) == r.workers, "%s is committed with %d of %d parts", e.Location, len(parts), r.workers)
	for _, other := range c.results {
		same := other.blueprint == r.blueprint && other.port == r.port && other.round == r.round
		c.require(!same || !other.isWhole(), "the port of %s is saved twice", e.Location)
	}
	r.state = committing
}

func (c *checker) committed(location string, outcome machine.Committed) {
	switch r := c.results[location]; {
	case r == nil:
	case outcome.Err != nil:
		r.state = failed
	case outcome.Listed:
		r.state = listed
	default:
		r.state = complete
	}
}

func (c *checker) discard(location string) {
	switch r := c.results[location]; {
	case r == nil:
	case r.state == listed, r.state == committing:
		c.require(false, "%s is discarded, and is %s", location, r.state)
	default:
		r.state = discarded
	}
}

// end is called when the simulation is over, with the run's last report if there is one.
func (c *checker) end(last *pb.Report, fatal, quiet bool) {
	if last == nil {
		c.require(false, "the run does not end")
		return
	}
	c.require(c.finishes == 1, "the run ends %d times", c.finishes)
	c.require(quiet, "nodes stay busy after the run")
	c.require(len(c.unanswered) == 0, "%d requests are not answered", len(c.unanswered))
	for _, location := range slices.Sorted(maps.Keys(c.results)) {
		r := c.results[location]
		answer := r.state == complete && r.blueprint == c.blueprint && r.blueprint.Schedule.Stores[r.port].Purpose == region.ForUser
		c.require(r.state == listed || r.state == discarded || answer, "%s is left behind, and is %s", location, r.state)
	}
	if last.State == pb.RunState_RUN_STATE_COMPLETED {
		c.completed(last)
	} else {
		c.require(fatal, "the run ends as %v without a fatal fault: %s", last.State, last.Failure.GetMessage())
	}
}

// completed checks that a run has its answers, and has counted each worker's rows once.
func (c *checker) completed(last *pb.Report) {
	for _, step := range last.Steps {
		for _, out := range step.Outputs {
			c.require(!out.Required || c.results[out.Location].isWhole(), "the run completes without the result of %s", step.Id)
			c.require(step.Skipped || out.Bytes == rowsPerWorker*int64(step.Workers), "the progress of %s is not counted once", step.Id)
		}
	}
}
