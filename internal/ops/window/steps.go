package window

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

func (p *plan) steps() []ops.Step {
	step := ops.Step{
		KeyPhases: []string{"place", "compute"},
		Inputs:    ops.In(),
		Outputs:   ops.Blocks(ops.Table{Schema: p.out, Ordered: p.restores}),
		Fallible:  p.fallible(),
		Uses:      func(wanted []vec.Columns) []vec.Columns { return []vec.Columns{p.uses(wanted[0])} },
		Start:     p.start,
	}
	if p.restores {
		step.KeyPhases = append(step.KeyPhases, "restore")
	}
	if len(p.partitionBy) == 0 {
		step.Together = true
	} else if !p.restores {
		step.Inputs[0] = ops.Input{Port: "in", Need: ops.NeedKeys, Keys: p.partitionBy, Pooled: true}
	}
	if p.keepRanks == 0 {
		return []ops.Step{step}
	}
	step.Inputs[0].From = ops.PreviousStep
	return []ops.Step{{
		Phase: "leaders", Inputs: ops.In(), Outputs: ops.Gives(ops.Table{Schema: p.in.Schema, Ordered: p.in.Ordered}),
		Uses:  func(wanted []vec.Columns) []vec.Columns { return wanted },
		Start: ops.Sequential(p.pickLeaders),
	}, step}
}
