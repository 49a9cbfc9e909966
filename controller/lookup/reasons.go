package lookup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/region"
)

// evidence is what planning has found out about why steps run, besides the plan and the skeleton.
type evidence struct {
	noCache, verify bool
	// recipes holds the last recipe of each port, by name.
	recipes map[string]plan.Recipe
	// forced names, for each step, the forced operator that it is at or below.
	forced []string
	// retried names those among the forced operators that only call again for the rows which they have set aside.
	retried []string
	// unmatched says why the results of some keys were left out.
	unmatched map[string]string
	// stale says, for some observed steps, what has changed of all that they read.
	stale map[int]string
	// restored holds, for some skipped steps, the files of theirs that come back from the warehouse.
	restored map[int][]string
}

func (e evidence) noteStale(key string, observed int, operator, why string) {
	e.noteUnmatched(key, operator, why)
	e.stale[observed] = cmp.Or(e.stale[observed], why)
}

func (e evidence) noteUnmatched(key, operator, why string) {
	link := "since which"
	if strings.HasPrefix(why, "it ") { // a rule of the step's own, and no event
		link = "and"
	}
	e.unmatched[key] = fmt.Sprintf("its saved result comes from an earlier execution of %s, %s %s", operator, link, why)
}

// staleness returns a step's reason if it or an observed step above it runs again for what that read. A step above may well
// give the rows that it gave before, so the step's own difference comes first, if it has one.
func (e evidence) staleness(plan *plan.Plan, skeleton *region.Skeleton, index int, own difference) string {
	var above []string
	for _, observed := range plan.Steps[index].ObservedSteps {
		switch {
		case e.stale[observed] == "" || !skeleton.Retained[observed]:
		case observed == index:
			return e.stale[observed]
		default:
			above = append(above, plan.Steps[observed].Operator)
		}
	}
	if above == nil {
		return ""
	}
	verb := english.PluralWord(len(above), "runs", "run")
	return cmp.Or(own.words, fmt.Sprintf("it is below %s, which %s again", english.WordSeries(above, "and"), verb))
}

// difference is how a step differs from its last run. Words says it for the user, and origin is the operator where the
// change began, or "" if a rewrite alone has made it.
type difference struct{ words, origin string }

// explain gives each step the reason why it runs or is skipped.
func (e evidence) explain(plan *plan.Plan, skeleton *region.Skeleton) []string {
	reader := map[region.Port]string{}
	for _, l := range slices.Backward(plan.Links) {
		if skeleton.Retained[l.To] {
			reader[region.Port{Step: l.From, Output: l.Output}] = plan.Steps[l.To].ID
		}
	}
	reasons := make([]string, len(plan.Steps))
	differences := make([]difference, len(plan.Steps))
	fixed := fixedPoints(plan)
	for i, step := range plan.Steps {
		differences[i] = e.compare(plan, step, differences, fixed[step.Operator])
		ports := skeleton.Plan.Ports(i)
		missing := slices.IndexFunc(ports, func(p region.Port) bool { return skeleton.Needed[p] && !skeleton.Saved(p) })
		switch {
		case !skeleton.Retained[i] && slices.ContainsFunc(ports, func(p region.Port) bool { return skeleton.Needed[p] }):
			reasons[i] = blueprint.ReusedReason + restoration(e.restored[i])
		case !skeleton.Retained[i]:
			reasons[i] = blueprint.UnneededReason + restoration(e.restored[i])
		case step.Table != nil:
			reasons[i] = "it writes a table, so it always runs"
		case len(ports) == 0:
			reasons[i] = "it writes a file, so it always runs"
		default:
			reasons[i] = cmp.Or(e.rule(plan, i), e.staleness(plan, skeleton, i, differences[i]), e.unmatched[step.Ports[missing].Key],
				differences[i].words, unsaved(step, missing, reader[ports[missing]]))
			if note := plan.Logical.Nodes[step.Node].Note; note != "" && !step.OnlyStores {
				reasons[i] += "; " + note
			} else if part := step.Ports[missing].Part; part != "" {
				reasons[i] += "; it gives only " + part
			}
		}
	}
	return reasons
}

// rule returns what keeps a step from matching, whatever has changed.
func (e evidence) rule(plan *plan.Plan, index int) string {
	step := plan.Steps[index]
	forced := e.forced[index]
	flag := "--force"
	if slices.Contains(e.retried, forced) {
		flag = "--retry"
	}
	switch {
	case e.verify:
		return "--verify is set"
	case e.noCache:
		return "--no-cache is set"
	case len(plan.Loops) > 0:
		return "the plan has a loop, so nothing is reused"
	case step.Volatile == step.Operator:
		return fmt.Sprintf("it %s, so it runs every time", step.Because)
	case step.Volatile != "":
		return fmt.Sprintf("it is below %s, which %s", step.Volatile, step.Because)
	case forced == step.Operator:
		return flag + " names it"
	case forced != "":
		return fmt.Sprintf("it is below %s, which %s names", forced, flag)
	}
	return ""
}

// unsaved is the reason of a step that runs only because one of its results was not saved.
func unsaved(step *plan.Step, output int, reader string) string {
	what := "its result"
	if len(step.Ports) > 1 {
		what = step.Ports[output].Name
	}
	if reader == "" {
		return fmt.Sprintf("unchanged, but %s is not saved", what)
	}
	return fmt.Sprintf("unchanged, but %s is not saved and %s needs it", what, reader)
}

// edited reports whether a step has run before with other settings of its own.
func (e evidence) edited(step *plan.Step) bool {
	if len(step.Ports) == 0 {
		return false
	}
	last, known := e.recipes[step.Ports[0].Name]
	return known && !step.Ports[0].Recipe.Rebuilt(last) && len(step.Ports[0].Comparable(last).Changes(last, step.Operator)) > 0
}

// compare returns how a step's recipe differs from its last. Above holds the answers for the steps before it, and fixed
// is what fixedPoints has for its operator.
func (e evidence) compare(plan *plan.Plan, step *plan.Step, above []difference, fixed string) difference {
	if len(step.Ports) == 0 {
		return difference{}
	}
	last, known := e.recipes[step.Ports[0].Name]
	recipe := step.Ports[0].Comparable(last)
	if !known {
		return difference{"it has not run before", step.Operator}
	}
	replanned := difference{"it is planned in another way than last time" + fixed, ""}
	if recipe.Rebuilt(last) {
		return replanned
	}
	if changes := recipe.Changes(last, step.Operator); len(changes) > 0 {
		const listed = 3
		if len(changes) > listed {
			changes = append(changes[:listed], "and "+english.Plural(len(changes)-listed, "more change", ""))
		}
		return difference{strings.Join(changes, "; "), step.Operator}
	}
	if recipe.Replanned(last) {
		return replanned
	}
	input, rewired := recipe.InputChange(last)
	if rewired != "" && e.hasMoved(plan, step) {
		return replanned
	} else if rewired != "" {
		return difference{rewired, step.Operator}
	}
	if input < 0 {
		return difference{}
	}
	from := plan.Links[step.RecipeLink(input)].From
	if above[from].origin == step.Operator || above[from].origin == "" && plan.Steps[from].Operator == step.Operator {
		return above[from]
	}
	origin := cmp.Or(above[from].origin, plan.Steps[from].Operator)
	return difference{fmt.Sprintf("it is below %s, which changed", origin), origin}
}

// hasMoved reports whether rewrites have chosen a step's inputs, in this plan or in the last.
func (e evidence) hasMoved(plan *plan.Plan, step *plan.Step) bool {
	if step.OnlyStores {
		if last, known := e.recipes[step.Operator+"/probe.out"]; known && last.IsPart() {
			return true
		}
	}
	return plan.Logical.Nodes[step.Node].Part != ""
}

// fixedPoints names, for each operator, the nearest one at, below or else above it that rewrites had to leave as it is, as
// the end of a reason. That is the usual cause of another plan for the same settings.
func fixedPoints(p *plan.Plan) map[string]string {
	fixed := map[string]string{}
	if p.Written == nil {
		return fixed
	}
	nodes := p.Written.Logical.Nodes
	for _, n := range slices.Backward(nodes) {
		switch step := n.Written[len(n.Written)-1]; {
		case step.View:
			fixed[n.Name] = ", around " + n.Name + ", which has `view: true`"
		case step.Save != nil && *step.Save:
			fixed[n.Name] = ", around " + n.Name + ", which has `save: true`"
		case slices.Contains(p.Pinned, n.Name):
			fixed[n.Name] = ", around the saved result of " + n.Name
		}
		for _, in := range n.Inputs {
			fixed[nodes[in.Node].Name] = cmp.Or(fixed[nodes[in.Node].Name], fixed[n.Name])
		}
	}
	for _, n := range nodes {
		for _, in := range n.Inputs {
			fixed[n.Name] = cmp.Or(fixed[n.Name], fixed[nodes[in.Node].Name])
		}
	}
	return fixed
}
