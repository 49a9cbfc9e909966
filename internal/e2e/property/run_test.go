package property

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/workflow"
)

// patience is how long a run may take before it counts as hung.
const patience = time.Minute

func (h *history) execute(w *workflow.Workflow, o client.Options) *client.Report {
	h.latest = w
	h.counter.take()
	ctx, cancel := context.WithTimeout(h.Context(), patience)
	defer cancel()
	report, err := h.client.Run(ctx, w, o)
	h.must(err)
	return report
}

// runSomehow runs the workflow with random options, and at times repeats the run.
func (h *history) runSomehow(r *rand.Rand) {
	o := client.Options{Set: h.flow.setTexts(), NoCache: oneIn(r, 12)}
	if oneIn(r, 7) {
		o.Until = []string{pick(r, h.answer...).name}
	}
	a := h.answer.until(o.Until)
	if oneIn(r, 7) {
		o.Force = []string{pick(r, a...).name}
		clear(h.saved)
	}
	h.run(r, a, o)
	if o.Force = nil; oneIn(r, 4) && !o.NoCache {
		// Damage that the first run did not come upon is a reason to compute.
		if report := h.run(r, a, o); len(report.Warnings) == 0 {
			h.checkRepeat(a, report)
		}
	}
}

// run plans and runs the workflow, and checks all that holds for any run.
func (h *history) run(r *rand.Rand, a answer, o client.Options) *client.Report {
	o.Workers, o.BatchRows = 1+r.IntN(5), pick(r, h.batchRows...)
	h.logf("run %+v", o)
	w := h.workflow()
	if h.latest = w; len(h.damaged) > 0 {
		h.listSaved(w)
	}
	plan, err := h.client.Plan(h.Context(), w, o)
	h.must(err)
	report := h.execute(w, o)
	h.logf("  retained %v, warnings %q", retained(report), report.Warnings)

	if len(report.Warnings) > 0 && len(h.damaged) == 0 {
		h.Fatalf("nothing is damaged, yet the run warns: %q", report.Warnings)
	}
	// Only damage that shows mid-run gives a warning that the plan lacks.
	plannedAgain := len(report.Warnings) > len(plan.Warnings)
	if hasAdopted(plan, report) && !plannedAgain {
		h.checkSpared(plan, report)
	} else if !plannedAgain && outline(plan) != outline(report) {
		h.Fatalf("the plan was\n%s\nand the run\n%s", outline(plan), outline(report))
	}
	h.checkSkeleton(a, plan)
	h.checkSkeleton(a, report)
	if h.prefix == countedPrefix {
		h.checkStarts(h.started(w), plan, report, plannedAgain)
	}
	h.checkRows(w, a, report)
	if plannedAgain {
		o.Force = nil // the second plan may match what the forced steps saved under the first
	}
	h.checkMatches(a, o, plan, report)
	h.noteCutOff(a, report)

	h.seen.note("damage found while planning", len(plan.Warnings) > 0)
	h.seen.note("damage found mid-run", plannedAgain)
	h.seen.noteRun(a, o, report)
	return report
}
