package worker

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// sieves returns, for each output of each of the region's steps, which rows could matter to the steps that it feeds.
// Every row of a stored port matters.
func (c *crew) sieves() map[int][]vec.Sieve {
	type port struct{ step, output int }
	wanted, byStep := map[port]vec.Sieve{}, map[int][]vec.Sieve{}
	for _, task := range slices.Backward(c.order.Steps) {
		index := int(task.Step)
		step, below := c.plan.Steps[index], make([]vec.Sieve, len(task.Outputs))
		for i, out := range task.Outputs {
			if out.Location == "" {
				below[i] = c.untilRevised(wanted[port{index, i}], len(step.Inputs) == 0)
			}
		}
		byStep[index] = below
		for input, in := range task.Inputs {
			if in.Location != "" {
				continue
			}
			var sieve vec.Sieve
			if step.Sifts != nil {
				sieve = step.Sifts(below[0])
			}
			link := c.plan.Links[step.Links[input]]
			if other, shared := wanted[port{link.From, link.Output}]; shared {
				sieve = sieve.Or(other)
			}
			wanted[port{link.From, link.Output}] = sieve
		}
	}
	return byStep
}

// untilRevised makes a source's sieve pass everything after an update, whose conditions may want other rows.
func (c *crew) untilRevised(sieve vec.Sieve, source bool) vec.Sieve {
	if sieve == nil || !source {
		return sieve
	}
	return func(extents []vec.Extent) bool { return c.revised.Load() || sieve(extents) }
}
