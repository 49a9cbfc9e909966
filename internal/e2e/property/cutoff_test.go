package property

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/reprise-flow/reprise/client"
)

// resave writes a file that is read again with the same rows: a CSV with other line ends, Parquet with other row groups.
func resave(h *history, r *rand.Rand, f *flow) string {
	name := pick(r, fileNames...)
	contents := fmt.Sprint(f.files[name].rows(), f.resaved[name])
	if !slices.ContainsFunc(h.answer, func(d *draft) bool { return slices.Contains(d.contents, contents) }) {
		return ""
	}
	f.resaved[name] = !f.resaved[name]
	return name
}

// isAboveSpared reports whether a step leads to one that early cut-off has spared.
func isAboveSpared(report *client.Report, id string) bool {
	reached := map[string]bool{id: true}
	for _, l := range report.Links {
		reached[stepOf(l.To)] = reached[stepOf(l.To)] || reached[stepOf(l.From)]
	}
	return slices.ContainsFunc(report.Steps, func(step client.Step) bool { return step.Spared && reached[step.ID] })
}

// hasAdopted reports whether a run has found a result that its plan did not have. That need not spare a step with two ports.
func hasAdopted(plan, report *client.Report) bool {
	for i, step := range report.Steps {
		for output, out := range step.Outputs {
			if out.Saved && !plan.Steps[i].Outputs[output].Saved {
				return true
			}
		}
	}
	return false
}

// checkSpared checks that a run differs from its plan just by the spared steps, and that the plan saw that coming.
func (h *history) checkSpared(plan, report *client.Report) {
	foreseen := false
	for i, step := range report.Steps {
		planned := plan.Steps[i]
		if (planned.Status != step.Status) != step.Spared || step.Spared && step.Status != client.Skipped {
			h.Fatalf("%s was planned as %s, and is %s with spared = %t", step.ID, planned.Status, step.Status, step.Spared)
		}
		foreseen = foreseen || step.Spared && planned.MayBeSpared
	}
	if !foreseen && report.CutOff != "" {
		h.Fatalf("the plan did not foresee this: %s", report.CutOff)
	}
}

func (h *history) noteCutOff(a answer, report *client.Report) {
	compared := false
	for _, step := range report.Steps {
		d := a.named(step.Operator)
		same := slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.SameRows })
		compared = compared || same
		h.seen.note("the same rows from a file", same && d.contents != nil)
		h.seen.note("the same rows in no order", same && slices.ContainsFunc(d.outputs[0].sections, func(s section) bool { return !s.ordered }))
		h.seen.note("a step spared below a volatile one", step.Spared && d.belowVolatile())
	}
	h.seen.note("a step spared without a comparison", report.CutOff != "" && !compared)
}
