package plan

import (
	"fmt"
	"slices"
	"sort"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how the slices of sources carry on through a plan. A step is planned once for all of its slices, and a
// run tells its workers which of them to compute.

// Slices describes the ports of a step whose rows are those of its slices together, each of which can be made alone.
type Slices struct {
	Keys []ops.SliceKey
	// Span returns the span that the batches of a slice cover.
	Span func(slice int) vec.Span
	// Offsets is set below several inputs. It has, for each, the number of its first slice here.
	Offsets []int
	// MayGrow says that there may be a further slice without a further file.
	MayGrow bool
	// MayMix says that a step at or above this one may give the rows of all slices together, if it spills.
	MayMix bool
	// someOrdered says that the rows of some slice have an order.
	someOrdered bool
}

// WorthListing reports whether a run with other files could reuse some of these slices and not all.
func (s *Slices) WorthListing() bool { return len(s.Keys) > 1 || s.MayGrow }

// SlicedInputs returns how many of a step's first inputs its slices come from. It reads the others whole.
func (s *Step) SlicedInputs() int {
	if s.Slicing == ops.Concatenating {
		return len(s.Links)
	}
	return min(len(s.Links), 1)
}

// InputSlices returns the slices of a step that an input gives, from first up to end.
func (s *Slices) InputSlices(input int) (first, end int) {
	switch {
	case s.Offsets == nil:
		return 0, len(s.Keys)
	case input == len(s.Offsets)-1:
		return s.Offsets[input], len(s.Keys)
	}
	return s.Offsets[input], s.Offsets[input+1]
}

// SlicesOf returns those of the port that a link comes from, or nil. Partial results are of no use a slice at a time.
func (p *Plan) SlicesOf(link int) *Slices {
	if from := p.Steps[p.Links[link].From]; from.Slicing != ops.Condensing {
		return from.Sliced
	}
	return nil
}

// slice sets Sliced in each step.
func (p *Plan) slice() {
	for _, step := range p.Steps {
		step.Sliced = p.slicesBy(step)
	}
}

func (p *Plan) slicesBy(step *Step) *Slices {
	switch {
	case len(p.Loops) > 0, len(step.Ports) == 0, step.Ports[0].Key == "", step.Volatile == step.Operator:
		return nil
	case len(step.Slices) > 0:
		return sourceSlices(step)
	case step.Slicing == ops.Unsliced:
		return nil
	case step.Slicing == ops.Concatenating:
		return p.concatenatedSlices(step)
	}
	above := p.SlicesOf(step.Links[0])
	// A saved position can be renumbered only if it is certain to lie in a slice.
	if above == nil || step.Renumber != nil && above.someOrdered && !p.Table(step.Links[0]).Ordered {
		return nil
	}
	own := *above
	own.Offsets = nil
	if step.Slicing != ops.RowByRow {
		own.Span = func(int) vec.Span { return vec.Span{} }
		own.someOrdered = false
		own.MayMix = own.MayMix || step.Slicing == ops.Unordering
	}
	return &own
}

func sourceSlices(step *Step) *Slices {
	own := &Slices{Keys: make([]ops.SliceKey, len(step.Slices)), MayGrow: step.MayGrow, someOrdered: true}
	own.Span = func(slice int) vec.Span { return ops.SliceSpan(slice, len(own.Keys)) }
	for i, slice := range step.Slices {
		own.Keys[i] = slice.Key
	}
	return own
}

// concatenatedSlices takes an ordered input without slices as one slice, which its key stands for.
func (p *Plan) concatenatedSlices(step *Step) *Slices {
	own := &Slices{}
	var inputs []*Slices
	for input, link := range step.Links {
		in := p.SlicesOf(link)
		if in == nil && !p.Table(link).Ordered {
			return nil
		} else if in == nil {
			whole := ops.NewSliceKey([]byte(p.Origin(link).Key))
			in = &Slices{Keys: []ops.SliceKey{whole}, Span: func(int) vec.Span { return vec.Whole() }, someOrdered: true}
		}
		inputs = append(inputs, in)
		own.Offsets = append(own.Offsets, len(own.Keys))
		for _, key := range in.Keys {
			own.Keys = append(own.Keys, ops.NewSliceKey(fmt.Append(key[:], input)))
		}
		own.MayMix = own.MayMix || in.MayMix
		own.someOrdered = own.someOrdered || in.someOrdered
	}
	if !slices.ContainsFunc(step.Links, func(link int) bool { return p.SlicesOf(link) != nil }) {
		return nil
	}
	own.Span = func(slice int) vec.Span {
		input := sort.SearchInts(own.Offsets, slice+1) - 1
		return inputs[input].Span(slice-own.Offsets[input]).Within(input, len(inputs))
	}
	return own
}
