package property

import (
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/client"
)

// portIdentity is the same for two ports that must share a saved result.
func portIdentity(d *draft, out client.Output) string {
	return d.identity + strings.TrimPrefix(out.Port, d.name)
}

// reach returns an operator as one of its steps sees it: a join's build reads one input alone. That is the right one, unless
// a rewrite has exchanged the sides.
func reach(a answer, step client.Step, report *client.Report) *draft {
	d := *a.named(step.Operator)
	if !strings.HasSuffix(step.ID, "/build") {
		return &d
	}
	var readsRight bool
	for _, above := range report.Steps {
		for _, out := range above.Outputs {
			readsRight = readsRight || out.Name == d.links[1] && hasLink(report, out.Port, func(l client.Link) bool { return stepOf(l.To) == step.ID })
		}
	}
	if readsRight {
		d.above = d.above[1:]
	} else {
		d.above = d.above[:1]
		d.identity += " mirrored"
	}
	return &d
}

// hasMovedFilter reports whether a step is a filter that a rewrite has moved onto one table, or is the build that reads one.
func hasMovedFilter(step client.Step, report *client.Report) bool {
	readsOne := slices.ContainsFunc(report.Links, func(l client.Link) bool { return stepOf(l.To) == step.ID && strings.Contains(l.From, "/on_") })
	return strings.Contains(step.ID, "/on_") || strings.HasSuffix(step.ID, "/build") && readsOne
}

// checkMatches checks that a run matched every result that is known to be saved, and none that it must not use.
// It then notes what the run must have saved.
func (h *history) checkMatches(a answer, o client.Options, plan, report *client.Report) {
	var saved []string
	for i, step := range report.Steps {
		d := reach(a, step, report)
		for output, out := range step.Outputs {
			identity := portIdentity(d, out)
			// Below a volatile step, a run may find by early cut-off what no plan can.
			mayBeAdopted := !o.NoCache && !d.belowAny(o.Force) && !d.volatile && !plan.Steps[i].Outputs[output].Saved
			switch barred := o.NoCache || d.belowVolatile() || d.belowAny(o.Force); {
			case hasMovedFilter(step, report) && !o.NoCache:
				// It lies below just one of its operator's inputs, and the report does not say which.
			case barred && out.Saved && !mayBeAdopted:
				h.Fatalf("%s matched a result, though it is volatile, forced or run without the cache", out.Port)
			case out.Part != "" || out.Name == "" && report.WrittenLinks != nil:
				// The port is not the one that the workflow states.
			case strings.Contains(step.Reason, "lacks column"):
				delete(h.saved, identity) // a rewrite has left a part out, so the result may not serve another plan
			case !barred && !out.Saved && h.saved[identity]:
				h.Fatalf("%s did not match the result that an earlier run saved", out.Port)
			case o.NoCache || d.belowVolatile():
			case step.SlicesReused > 0 && out.StoredBecause == "":
				// The steps below have saved the slices that it has left out.
			case out.Saved && len(h.damaged) == 0, !out.Saved && step.Status == client.Retained && mustSave(a, d, out, report):
				saved = append(saved, identity)
			}
		}
	}
	for _, identity := range saved {
		h.saved[identity] = true
	}
}

// mustSave reports whether a run that computes a port is bound to save it.
func mustSave(a answer, d *draft, out client.Output, report *client.Report) bool {
	switch {
	case out.Required || hasLink(report, out.Port, func(l client.Link) bool { return l.Status == "materialized" }):
		return true
	case out.Name == "":
		return false
	case d.save != nil:
		return d.save == true
	}
	mayBeCut := slices.ContainsFunc(a, func(l *draft) bool { return l.kind == "limit" && l.belowAny([]string{d.name}) })
	written := slices.ContainsFunc(a, func(w *draft) bool { return w.kind == "write_csv" && w.links[0] == out.Name })
	return written || d.kind == "read_csv" && !mayBeCut
}

// checkRepeat checks a run that repeats the one before it. Only writers and volatile steps may run, with whatever
// unsaved steps feed a volatile one or a writer whose input has `save: false`.
func (h *history) checkRepeat(a answer, report *client.Report) {
	for _, step := range report.Steps {
		d := a.named(step.Operator)
		feeds := func(other *draft) bool {
			return (other.belowVolatile() || other.kind == "write_csv" && other.above[0].save == false) && other.belowAny([]string{d.name})
		}
		if step.Status == client.Retained && d.kind != "write_csv" && !slices.ContainsFunc(a, feeds) {
			h.Fatalf("%s ran again at once: %s", step.ID, step.Reason)
		}
	}
	h.seen.note("a repeat that starts no worker", report.WorkersStarted == 0)
}
