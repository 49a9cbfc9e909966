package lookup

import (
	"context"
	"maps"
	"slices"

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
			if !slices.Contains(compiled.Pinned, unmade[e.Key]) {
				operators = append(operators, unmade[e.Key])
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
