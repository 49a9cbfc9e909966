package plan

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
)

// Loop is a loop of a plan.
type Loop struct {
	// Outer is the number of the loop around it, or 0.
	Outer int
	// These are steps: its loop_start, the one that stores each round's rows, and the one that has a row once `until` is
	// true. Until is Round if there is no such condition.
	Start, Round, Until int
	// Rounds is `iterations` or `max_iterations`.
	Rounds int64
	// KeepsAll says that the step after Round reads the rows of every round, and not just of the last.
	KeepsAll bool
	// Picks says where a round's rows have each of the loop_start's columns.
	Picks []int32
}

// Inside reports whether a loop, by its number, is another or lies within it.
func (p *Plan) Inside(inner, outer int) bool {
	for inner != outer && inner != 0 {
		inner = p.Loops[inner-1].Outer
	}
	return inner == outer
}

// StepIn returns a step as it is in a round of its loop.
func (p *Plan) StepIn(index int, round int64) (*Step, error) {
	step := p.Steps[index]
	if step.Rebind == nil || round <= 1 {
		return step, nil
	}
	steps, err := step.Rebind(round)
	if err != nil {
		return nil, fmt.Errorf("in round %d: %w", round, err)
	}
	i := slices.IndexFunc(steps, func(s ops.Step) bool { return s.Phase == step.Phase })
	if i < 0 || !sameOutputs(steps[i], step.Step) || steps[i].MaxWorkers != step.MaxWorkers {
		return nil, fmt.Errorf("in round %d it gives other columns or types than in the first", round)
	}
	again := *step
	again.Step = steps[i]
	return &again, nil
}

func sameOutputs(a, b ops.Step) bool {
	return slices.EqualFunc(a.Outputs, b.Outputs, func(x, y ops.Output) bool {
		return x.Ordered == y.Ordered && x.Blocking == y.Blocking && x.Schema.Equal(y.Schema)
	})
}
