package machine

import (
	"slices"

	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds what the machine knows of passing a run to another node. That node plans the run again, and so goes on from
// its saved results alone.

// attemptsPerTerm keeps apart the attempt numbers of a run's successive controllers.
const attemptsPerTerm = 1_000_000

// Held reports whether the run has come to rest after Hold, so that another node could go on with it and repeat no work.
func (m *Machine) Held() bool {
	return m.holds() && !m.planning && !m.stopping() && !m.finished() && m.current.running == 0 && !m.current.comparing
}

// holds reports whether no region may start, since the run is to be handed over. A run that would lose work by that goes on.
func (m *Machine) holds() bool {
	if !m.holding || m.current == nil || len(m.unlisted) > 0 {
		return false
	}
	a := m.current
	if len(a.Plan.Loops) > 0 { // such a plan saves nothing
		return m.workersStarted == 0
	}
	for i, step := range a.Plan.Steps {
		if !a.Schedule.Retained[i] || a.regions[a.Schedule.RegionOf[i]].state == waiting {
			continue
		}
		isUnsaved := func(p portRun) bool { return p.location != "" && !p.listed }
		if step.Writes() || step.Volatile != "" || slices.ContainsFunc(a.steps[i].ports, isUnsaved) {
			return false
		}
	}
	return true
}

// Unrepeatable says why no other node may start the run again once an order has been sent, or returns "".
func (m *Machine) Unrepeatable(order *pb.StartRegion, limitsCalls bool) string {
	for _, task := range order.Steps {
		switch step := m.current.Plan.Steps[task.Step]; {
		case step.Table != nil && !step.Repeats():
			// The rows may even come from that very table, as when a run adds one to a count.
			return step.Operator + " may have written its table already, and its rows could be others the second time"
		case step.Calls != nil && limitsCalls:
			return "it is not known how many calls it had made, so it could pass --max-calls"
		}
	}
	return ""
}
