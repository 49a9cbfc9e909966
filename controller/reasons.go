package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/workflow"
)

// facts are what explains a skeleton, besides the plan.
type facts struct {
	noCache bool
	// recipes holds the last recipe of each port, by name.
	recipes map[string]workflow.Recipe
	// forced names, for each step, the forced operator that it is at or below.
	forced []string
	// damaged holds the keys whose results were dropped.
	damaged map[string]bool
}

// difference is how a step differs from its last run: in its own words, and the operator where the change began.
type difference struct{ words, origin string }

// explain gives each step the reason why it runs or is skipped.
func (f facts) explain(plan *workflow.Plan, skeleton *region.Skeleton) []string {
	reader := map[region.Port]string{}
	for _, l := range slices.Backward(plan.Links) {
		if skeleton.Retained[l.To] {
			reader[region.Port{Step: l.From, Output: l.Output}] = plan.Steps[l.To].ID
		}
	}
	reasons, differences := make([]string, len(plan.Steps)), make([]difference, len(plan.Steps))
	for i, step := range plan.Steps {
		differences[i] = f.compare(plan, step, differences)
		ports := skeleton.Plan.Ports(i)
		missing := slices.IndexFunc(ports, func(p region.Port) bool { return skeleton.Needed[p] && !skeleton.Saved(p) })
		switch {
		case !skeleton.Retained[i] && slices.ContainsFunc(ports, func(p region.Port) bool { return skeleton.Needed[p] }):
			reasons[i] = "saved result is reused"
		case !skeleton.Retained[i]:
			reasons[i] = "nothing that runs needs it"
		case len(ports) == 0:
			reasons[i] = "it writes a file, so it always runs"
		default:
			reasons[i] = cmp.Or(f.rule(i, step, step.Ports[missing]), differences[i].words, unsaved(step, missing, reader[ports[missing]]))
		}
	}
	return reasons
}

// rule returns what keeps a step from matching, whatever has changed.
func (f facts) rule(index int, step *workflow.Step, missing workflow.Port) string {
	switch forced := f.forced[index]; {
	case f.noCache:
		return "--no-cache is set"
	case step.Volatile == step.Operator:
		return fmt.Sprintf("it %s, so it runs every time", step.Because)
	case step.Volatile != "":
		return fmt.Sprintf("it is below %s, which %s", step.Volatile, step.Because)
	case forced == step.Operator:
		return "--force names it"
	case forced != "":
		return fmt.Sprintf("it is below %s, which --force names", forced)
	case f.damaged[missing.Key]:
		return "its saved result was missing or damaged"
	}
	return ""
}

func unsaved(step *workflow.Step, output int, reader string) string {
	what := "its result"
	if len(step.Ports) > 1 {
		what = step.Ports[output].Name
	}
	if reader == "" {
		return fmt.Sprintf("unchanged, but %s is not saved", what)
	}
	return fmt.Sprintf("unchanged, but %s is not saved and %s needs it", what, reader)
}

func (f facts) compare(plan *workflow.Plan, step *workflow.Step, above []difference) difference {
	if len(step.Ports) == 0 {
		return difference{}
	}
	recipe := step.Ports[0].Recipe
	last, known := f.recipes[step.Ports[0].Name]
	if !known {
		return difference{"it has not run before", step.Operator}
	}
	if changes := recipe.Changes(last, step.Operator); len(changes) > 0 {
		const listed = 3
		if len(changes) > listed {
			changes = append(changes[:listed], fmt.Sprintf("and %d more changes", len(changes)-listed))
		}
		return difference{strings.Join(changes, "; "), step.Operator}
	}
	input, rewired := recipe.InputChange(last)
	if rewired != "" {
		return difference{rewired, step.Operator}
	}
	if input < 0 {
		return difference{}
	}
	from := plan.Links[step.Links[input]].From
	if above[from].origin == step.Operator {
		return above[from]
	}
	origin := cmp.Or(above[from].origin, plan.Steps[from].Operator)
	return difference{fmt.Sprintf("it is below %s, which changed", origin), origin}
}
