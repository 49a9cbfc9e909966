package machine

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// This file holds how the machine repeats the regions of a loop.

// loopRun is the state of one loop in an attempt.
type loopRun struct {
	// passed counts the rounds before the present one, and carried is where the last of them stored its rows.
	passed  int64
	carried string
	ended   bool
	// kept has where each round before the present one stored its rows, if the loop keeps all.
	kept []string
}

// loopOf returns the number of a region's innermost loop, or 0.
func (a *attempt) loopOf(id int) int { return a.Plan.Steps[a.Schedule.Regions[id].Steps[0]].Loop }

// iteration returns the round that a loop is in, or 0 for no loop.
func (a *attempt) iteration(loop int) int64 {
	if loop == 0 {
		return 0
	}
	return a.loops[loop-1].passed + 1
}

// inLastRound reports whether it is known that a loop will begin no further round, nor any loop around it.
func (a *attempt) inLastRound(loop int) bool {
	if loop == 0 {
		return true
	}
	l := a.Plan.Loops[loop-1]
	return (a.loops[loop-1].ended || a.iteration(loop) == l.Rounds) && a.inLastRound(l.Outer)
}

// carry points a loop_start's input at the result of the round before, if there is one, and that of a loop's last step at the
// rounds that were kept.
func (a *attempt) carry(step int, task *pb.StepTask) {
	if i := slices.IndexFunc(a.Plan.Loops, func(l *plan.Loop) bool { return l.Round+1 == step }); i >= 0 {
		task.Inputs[0].EarlierRounds = a.loops[i].kept
	}
	if n := a.Plan.Steps[step].Loop; n != 0 && a.Plan.Loops[n-1].Start == step && a.loops[n-1].carried != "" {
		task.Inputs[0].Location = a.loops[n-1].carried
		task.Inputs[0].Picks = a.Plan.Loops[n-1].Picks
	}
}

// endRound is called when a region has completed. If it was the last of a round, the loop ends or its regions wait
// again, before any region below it can start.
func (m *Machine) endRound(id int) {
	a := m.current
	number := a.loopOf(id)
	if number == 0 {
		return
	}
	loop := a.Plan.Loops[number-1]
	state := &a.loops[number-1]
	if a.regions[a.Schedule.RegionOf[loop.Round]].state != ended || a.regions[a.Schedule.RegionOf[loop.Until]].state != ended {
		return
	}
	old := []string{state.carried}
	exhausted := a.iteration(number) == loop.Rounds
	state.carried = ""
	state.ended = exhausted
	if loop.Until != loop.Round {
		state.ended = a.port(region.Port{Step: loop.Until}).stored > 0
	}
	switch {
	case state.ended:
	case exhausted:
		m.failStep(a.Plan.Steps[loop.Until], fmt.Errorf("`until` is still not true after round %d, which is `max_iterations`", loop.Rounds))
	default:
		state.passed++
		state.carried = a.port(region.Port{Step: loop.Round}).location
		old = append(old, a.repeat(number)...)
		if loop.KeepsAll {
			state.kept = append(state.kept, state.carried)
		}
	}
	if loop.KeepsAll {
		old = old[1:]
	}
	old = slices.DeleteFunc(old, func(location string) bool { return location == "" || location == state.carried })
	if len(old) > 0 {
		m.emit(Forget{old})
	}
}

// repeat makes a loop's regions wait again, and returns all that they stored.
func (a *attempt) repeat(number int) (locations []string) {
	for id := range a.regions {
		inner := a.loopOf(id)
		if !a.Plan.Inside(inner, number) {
			continue
		}
		if inner != number {
			locations = append(locations, a.loops[inner-1].kept...)
			a.loops[inner-1] = loopRun{}
		}
		for _, step := range a.Schedule.Regions[id].Steps {
			a.steps[step].earlier = a.steps[step].spent()
		}
		locations = append(locations, a.rewind(id)...)
		a.regions[id].restarts = 0
	}
	return locations
}
