package lookup

import (
	"context"
	"slices"

	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds early cut-off for results without a basis: those that an earlier version saved, or a run that was killed.
// A port's last key proves the same, if it follows from the present settings and the last keys of the ports above.

// inferBases returns a basis for the last result of each open port that has none among those that were recorded.
func (s *prospector) inferBases(ctx context.Context, open map[string]region.Port, recorded []catalog.Basis) (inferred []catalog.Basis, _ error) {
	lastKeys := map[string]string{}
	lastKey := func(port plan.Port) string {
		if recipe := s.evidence.recipes[port.Name]; recipe != nil && lastKeys[port.Name] == "" {
			lastKeys[port.Name] = recipe.Key()
		}
		return lastKeys[port.Name]
	}
	hasBasis := map[string]bool{}
	for _, basis := range recorded {
		hasBasis[basis.Port] = true
	}
	var lacking []region.Port
	for name, port := range open {
		own := s.blueprint.PlanPort(port)
		if !hasBasis[name] && own.Key != "" && lastKey(own) != "" && s.wasMadeAlike(port.Step, lastKey) {
			lacking = append(lacking, port)
		}
	}
	if lacking == nil {
		return nil, nil
	}
	var keys []string
	for _, step := range s.plan.Steps {
		for _, port := range step.Ports {
			keys = append(keys, lastKey(port))
		}
	}
	entries, err := s.ledger.Lookup(ctx, keys)
	byKey := map[string]catalog.Entry{}
	for _, e := range entries {
		byKey[e.Serves()] = e
	}
	for _, port := range lacking {
		if basis, ok := s.inferBasis(port, lastKey, byKey); ok {
			inferred = append(inferred, basis)
		}
	}
	return inferred, err
}

// wasMadeAlike reports whether a step's last keys differ from its present ones just by the last keys of its inputs. Keys do
// not tell how many draws lie above a step that draws.
func (s *prospector) wasMadeAlike(index int, lastKey func(plan.Port) string) bool {
	step := s.plan.Steps[index]
	for output, port := range step.Ports {
		at := plan.Output{Step: index, Port: output}
		alike := s.plan.KeyOver(at, lastKey) == lastKey(port) || s.plan.ReleasedKeyOver(at, lastKey) == lastKey(port)
		if !alike || s.plan.KeyOver(at, func(p plan.Port) string { return p.Key }) != port.Key {
			return false
		}
	}
	return !step.Draws
}

func (s *prospector) inferBasis(port region.Port, lastKey func(plan.Port) string, byKey map[string]catalog.Entry) (_ catalog.Basis, ok bool) {
	own := s.blueprint.PlanPort(port)
	entry, saved := byKey[lastKey(own)]
	if !saved {
		return catalog.Basis{}, false
	}
	isUnchanged := func(at plan.Output) bool {
		key := determiningKey(s.plan, at)
		return key != "" && key == lastKey(s.plan.Steps[at.Step].Ports[at.Port])
	}
	lastResult := func(at plan.Output) catalog.Entry { return byKey[lastKey(s.plan.Steps[at.Step].Ports[at.Port])] }
	derivation, ok := s.plan.Derivation(plan.Output{Step: port.Step, Port: port.Output}, func(at plan.Output, _ string) bool {
		return isUnchanged(at) || lastResult(at).Location != "" && !isPartial(s.plan.Steps[at.Step], at.Port)
	})
	if !ok || slices.ContainsFunc(derivation.Steps, func(step int) bool { return !s.wasMadeAlike(step, lastKey) }) {
		return catalog.Basis{}, false
	}
	basis := catalog.Basis{Key: entry.Key, Location: entry.Location, Port: own.Name, Shape: derivation.Shape, Took: entry.Compute}
	for _, in := range derivation.Inputs {
		input := catalog.BasisInput{Place: in.Place, Key: determiningKey(s.plan, in.Output)}
		if above := lastResult(in.Output); !isUnchanged(in.Output) {
			if !comesFrom(entry, above) || !s.hasAllColumns(above.Location, in.Output) {
				return catalog.Basis{}, false
			}
			input = catalog.BasisInput{Place: in.Place, Location: above.Location, Rows: above.Rows}
			basis.Took = max(0, basis.Took-above.Compute)
		}
		basis.Inputs = append(basis.Inputs, input)
	}
	basis.Work = basis.Took
	return basis, true
}

// comesFrom reports whether a result carries all the executions of one above it.
func comesFrom(entry, above catalog.Entry) bool {
	return above.Location != "" && !slices.ContainsFunc(above.Executions, func(x *pb.Execution) bool {
		return !slices.ContainsFunc(entry.Executions, func(own *pb.Execution) bool { return own.Id == x.Id })
	})
}

// hasAllColumns reports whether a result has just the columns that a port gives now. Equal settings then read the same ones.
func (s *prospector) hasAllColumns(location string, at plan.Output) bool {
	manifest, err := s.Warehouse.Manifest(location)
	return err == nil && manifest.Part == "" && manifest.Schema.Equal(s.plan.Steps[at.Step].Outputs[at.Port].Schema)
}
