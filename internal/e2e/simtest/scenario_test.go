package simtest

import (
	"math/rand/v2"
	"time"

	"github.com/reprise-flow/reprise/controller/machine"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// scenario is all that is settled before a run begins.
type scenario struct {
	seed uint64
	plan *plan.Plan
	// size counts the nodes at the start. Each has from leastCores to mostCores.
	size, leastCores, mostCores int
	joins                       pb.Joins
	// work is the longest that a step takes on one node, and delay the longest that a message usually takes.
	work, delay time.Duration
	// These are the chances that a message is lost, that it is repeated, and that it comes very late.
	loss, repeats, stragglers float64
	// commitFailures is the chance that a commit fails.
	commitFailures float64
	faults         []fault
	// doomedStarts is how many of the first starts of regions lose a node at once.
	doomedStarts int32
	// A test of the checker sets these, to change what the machine is told and what it orders.
	tamperEvent  func(machine.Event) []machine.Event
	tamperEffect func(machine.Effect) []machine.Effect
}

// fault is something that happens to the cluster or the run at a given time.
type fault struct {
	at   time.Duration
	kind string
}

// calm returns a scenario without faults.
func calm(compiled *plan.Plan, nodes int) scenario {
	return scenario{plan: compiled, size: nodes, leastCores: 1, mostCores: 1, work: time.Second, delay: time.Millisecond}
}

// draw returns a seed's scenario. One in 100 has 1,000 nodes, four have up to 200, and the others up to 12.
func draw(seed uint64, plans []*plan.Plan) scenario {
	random := rand.New(rand.NewPCG(seed, 0))
	s := calm(oneOf(random, plans...), 1+random.IntN(12))
	if seed%100 == 99 {
		s.size = 1000
	} else if seed%20 == 19 {
		s.size = 13 + random.IntN(188)
	}
	s.seed = seed
	s.mostCores = oneOf(random, 1, 2, 4)
	s.joins = oneOf(random, pb.Joins(0), pb.Joins_JOINS_BROADCAST, pb.Joins_JOINS_SHUFFLE)
	s.work = oneOf(random, 10*time.Millisecond, 300*time.Millisecond, 2*time.Second)
	s.delay = oneOf(random, time.Millisecond, 20*time.Millisecond, 700*time.Millisecond)
	s.loss = oneOf(random, 0, 0, 0.02, 0.1, 0.3)
	s.repeats = oneOf(random, 0, 0.05, 0.3)
	s.stragglers = oneOf(random, 0, 0, 0.02)
	s.commitFailures = oneOf(random, 0, 0, 0, 0.15)
	length := time.Duration(len(s.plan.Steps)) * (s.work + s.delay) // about that of a run without faults
	for range oneOf(random, 0, 1, 2, 4, 8) {
		at := time.Duration(random.Float64() * float64(oneOf(random, length/2, length, length+20*time.Second)))
		s.faults = append(s.faults, fault{at, oneOf(random, faultKinds...)})
	}
	return s
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
