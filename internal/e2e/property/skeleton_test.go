package property

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/client"
)

func stepOf(port string) string { return port[:strings.IndexByte(port, '.')] }

// retained gives 1 for the id of each retained step.
func retained(report *client.Report) map[string]int {
	ids := map[string]int{}
	for _, step := range report.Steps {
		if step.Status == client.Retained {
			ids[step.ID] = 1
		}
	}
	return ids
}

func hasLink(report *client.Report, from string, test func(client.Link) bool) bool {
	return slices.ContainsFunc(report.Links, func(l client.Link) bool { return l.From == from && test(l) })
}

// checkSkeleton takes from a report only its graph and which ports were saved, and applies the rules of reuse until
// nothing changes. A step above one that early cut-off has spared may have run before that was known.
func (h *history) checkSkeleton(a answer, report *client.Report) {
	required, saved, operators := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, step := range report.Steps {
		operators[step.Operator] = true
		for _, out := range step.Outputs {
			linked := hasLink(report, out.Port, func(client.Link) bool { return true })
			required[out.Port], saved[out.Port] = out.Name != "" && (a.named(step.Operator).view || !linked), out.Saved
			if out.Required != required[out.Port] {
				h.Fatalf("%s has required = %t", out.Port, out.Required)
			}
		}
	}
	if len(operators) != len(a) {
		h.Fatalf("the report has %d operators, want %d", len(operators), len(a))
	}

	want := map[string]int{}
	for id := range retained(report) {
		if isAboveSpared(report, id) {
			want[id] = 1
		}
	}
	intoRetained := func(l client.Link) bool { return want[stepOf(l.To)] > 0 }
	lacking := func(out client.Output) bool {
		return !out.Saved && (required[out.Port] || hasLink(report, out.Port, intoRetained))
	}
	for range report.Steps {
		for _, step := range report.Steps {
			if len(step.Outputs) == 0 || slices.ContainsFunc(step.Outputs, lacking) {
				want[step.ID] = 1
			}
		}
	}
	if got := retained(report); !maps.Equal(got, want) {
		h.Fatalf("the report retains %v, and the rules %v", got, want)
	}

	for _, l := range report.Links {
		allowed := []string{"pipelined", "materialized"}
		if !intoRetained(l) {
			allowed = []string{"skipped"}
		} else if saved[l.From] {
			allowed = []string{"cache_read"}
		}
		if !slices.Contains(allowed, l.Status) {
			h.Fatalf("the link from %s to %s is %s, want one of %v", l.From, l.To, l.Status, allowed)
		}
	}
}

// checkStarts compares the steps that really started with those that the reports retain. Where damage made the run
// plan again, the steps of its first plan may have started too.
func (h *history) checkStarts(started map[string]int, plan, report *client.Report, plannedAgain bool) {
	least, most := map[string]int{}, map[string]int{}
	for id := range retained(report) {
		least[countedAs(id)]++
		most[countedAs(id)]++
	}
	if plannedAgain {
		for id := range retained(plan) {
			most[countedAs(id)]++
		}
	}
	for _, step := range report.Steps {
		id := countedAs(step.ID)
		if n := started[id]; n < least[id] || n > most[id] {
			h.Fatalf("%s is %s and started %d times", step.ID, step.Status, n)
		}
		h.seen.note("a counted step that was "+string(step.Status), true)
	}
	for _, step := range report.Steps {
		delete(started, countedAs(step.ID))
	}
	if len(started) > 0 {
		h.Fatalf("steps started that are not in the report: %v", started)
	}
}

// outline returns what a plan predicts of a run.
func outline(report *client.Report) string {
	var lines []string
	for _, step := range report.Steps {
		line := fmt.Sprintf("%s is %s with %d workers", step.ID, step.Status, step.Workers)
		for _, out := range step.Outputs {
			line += fmt.Sprintf(", %s saved: %t", out.Port, out.Saved)
		}
		lines = append(lines, line)
	}
	return fmt.Sprintf("%s\nlinks %v\nlevels %v", strings.Join(lines, "\n"), report.Links, report.Levels)
}
