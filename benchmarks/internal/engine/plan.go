package engine

import (
	"context"
	"encoding/json"
	"fmt"
)

// Plan plans the workflow. It is an error unless so many operators would run.
func (w Workflow) Plan(ctx context.Context, operators int) (Cost, error) {
	out, cost, err := w.execute(ctx, "plan", "--json")
	if err != nil {
		return cost, err
	}
	var plan struct {
		Steps []struct{ Operator, Status string }
	}
	if err := json.Unmarshal(out, &plan); err != nil {
		return cost, fmt.Errorf("the plan of %s: %w", w.path, err)
	}
	retained := map[string]bool{}
	for _, step := range plan.Steps {
		if step.Status == "retained" {
			retained[step.Operator] = true
		}
	}
	if len(retained) != operators {
		return cost, fmt.Errorf("%s would run %d operators in place of %d", w.path, len(retained), operators)
	}
	return cost, nil
}
