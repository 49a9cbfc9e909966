package worker

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// predicates pushes statistics predicates up the region, from consumers to sources. It returns, by step, a predicate
// for each output that tells from a block's statistics whether any of its rows could matter downstream. A nil predicate
// passes everything, as that of a stored port must, and that of a step which could fail on a row.
func (f *fragment) predicates() map[int][]vec.StatsPredicate {
	type port struct{ step, output int }
	wanted := map[port]vec.StatsPredicate{}
	byStep := map[int][]vec.StatsPredicate{}
	for _, task := range slices.Backward(f.order.Steps) {
		index := int(task.Step)
		step := f.plan.Steps[index]
		below := make([]vec.StatsPredicate, len(task.Outputs))
		for i, out := range task.Outputs {
			if out.Location == "" && !step.CanFail(task.Outputs[0].Columns) {
				below[i] = f.untilRevised(wanted[port{index, i}], len(step.Inputs) == 0)
			}
		}
		byStep[index] = below
		for input, in := range task.Inputs {
			if in.Location != "" {
				continue
			}
			var predicate vec.StatsPredicate
			if step.PushPredicate != nil {
				predicate = step.PushPredicate(below[0])
			}
			link := f.plan.Links[step.Links[input]]
			if other, shared := wanted[port{link.From, link.Output}]; shared {
				predicate = predicate.Or(other)
			}
			wanted[port{link.From, link.Output}] = predicate
		}
	}
	return byStep
}

// untilRevised makes a source's predicate pass everything after an update, since the new conditions may want other
// rows.
func (f *fragment) untilRevised(predicate vec.StatsPredicate, source bool) vec.StatsPredicate {
	if predicate == nil || !source {
		return predicate
	}
	return func(extents []vec.Extent) bool { return f.revised.Load() || predicate(extents) }
}
