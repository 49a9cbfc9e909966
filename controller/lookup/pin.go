package lookup

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/workflow"
)

// pinSaved returns a plan in which no rewrite has removed a port that has a saved result. Else a filter that is added below
// a saved join would move above it, and the join would run again.
func (p *Planner) pinSaved(ctx context.Context, compiled *plan.Plan) (*plan.Plan, error) {
	for !p.request.NoCache {
		unmade := compiled.Unmade()
		if len(unmade) == 0 {
			break
		}
		entries, err := p.ledger.Lookup(ctx, slices.Collect(maps.Keys(unmade)))
		if err != nil {
			return nil, err
		}
		var operators []string
		for _, e := range entries {
			if !slices.Contains(compiled.Pinned, unmade[e.Serves()]) {
				operators = append(operators, unmade[e.Serves()])
			}
		}
		if operators == nil {
			break
		}
		if compiled, err = workflow.Pin(compiled, operators, p.Rewrites); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

// onlyForReuse marks the steps of a pinned plan whose work the plan before that does not have.
func onlyForReuse(pinned, before *plan.Plan) map[int]bool {
	if pinned == before {
		return nil
	}
	columns := map[string]vec.Columns{}
	for _, step := range before.Steps {
		if len(step.Ports) > 0 {
			columns[step.Ports[0].Key] = step.Columns(0)
		}
	}
	marked := map[int]bool{}
	for i, step := range pinned.Steps {
		if len(step.Ports) == 0 {
			continue
		}
		// There, a columnar reader may skip most rows for a filter that has moved up to it.
		same := slices.Equal(columns[step.Ports[0].Key], step.Columns(0))
		marked[i] = !same || pinned.Logical.Nodes[step.Node].Rereadable
	}
	return marked
}
