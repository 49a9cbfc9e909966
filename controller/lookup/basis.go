package lookup

import (
	"context"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// Basis says what a result that a region has saved was computed from: the nearest ports above it that were saved too. It is
// not ok if no later run could adopt the result.
//
// Digests are left for the run that wants them, but for the inputs of users' code that is slow beside hashing those. Its
// result can then be adopted after they have been replaced or evicted.
func (c Config) Basis(ctx context.Context, b *blueprint.Blueprint, made blueprint.Made, port region.Port) (_ catalog.Basis, ok bool) {
	step := b.Plan.Steps[port.Step]
	if isPartial(step, port.Output) {
		return catalog.Basis{}, false
	}
	resultOf := func(at plan.Output) (_ region.Result, found bool) {
		above := region.Port{Step: at.Step, Output: at.Port}
		if r, read := made.Read[above]; read {
			return r, true
		}
		r, saved := made.Saved[above]
		return r, saved && !isPartial(b.Plan.Steps[at.Step], at.Port)
	}
	derivation, ok := b.Plan.Derivation(plan.Output{Step: port.Step, Port: port.Output}, func(at plan.Output, _ string) bool {
		_, found := resultOf(at)
		return found
	})
	if !ok {
		return catalog.Basis{}, false
	}
	location := made.Saved[port].Location
	basis := catalog.Basis{Key: warehouse.KeyAt(location), Location: location, Port: step.Ports[port.Output].Name, Shape: derivation.Shape}
	for _, index := range derivation.Steps {
		basis.Took += made.Efforts[index].Took
		basis.Work += made.Efforts[index].Work
	}
	for _, in := range derivation.Inputs {
		r, _ := resultOf(in.Output)
		input := catalog.BasisInput{Place: in.Place, Key: determiningKey(b.Plan, in.Output), Location: r.Location, Rows: r.Rows}
		if input.Key == "" && input.Location == "" {
			return catalog.Basis{}, false
		}
		if bytes := made.Efforts[port.Step].BytesIn; step.Observed && r.Location != "" && (bytes < leastInput || int64(basis.Work) >= usualPrice*bytes) {
			input.Digest, _ = newComparer(c.Warehouse).digest(ctx, r.Location, in.Columns) // else it is computed when it is wanted
		}
		basis.Inputs = append(basis.Inputs, input)
	}
	return basis, true
}
