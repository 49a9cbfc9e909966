package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
)

func count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

func duration(s client.Seconds) string {
	switch d := s.Duration(); {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}

// rows says how much a step gave, as far as that is known.
func rows(step client.Step) string {
	var known []string
	for _, out := range step.Outputs {
		switch {
		case out.Rows == nil || step.Status != client.Skipped && step.State == "":
		case out.SourceRows > 0:
			known = append(known, humanize.Comma(*out.Rows)+" of "+count(out.SourceRows, "row"))
		default:
			known = append(known, count(*out.Rows, "row"))
		}
	}
	return strings.Join(known, " + ")
}

// verb says in a word what happened to a step or, in a plan, what would. read marks the ports whose saved results are
// read.
func verb(report *client.Report, step client.Step, read map[string]bool) string {
	switch {
	case step.Status == client.Retained && report.Progress == nil:
		return "run"
	case step.Status == client.Retained || step.State != "":
		words := map[client.State]string{client.Completed: "ran", client.Running: "running", client.Paused: "paused", client.Failed: "FAILED", client.Cancelled: "stopped"}
		if step.State == "" && report.State.Live() {
			return "waiting"
		}
		return cmp.Or(words[step.State], "not run")
	case slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.Required || read[out.Port] }):
		return tense(report, "reuse", "reused")
	default:
		return tense(report, "skip", "skipped")
	}
}

func tense(report *client.Report, planned, done string) string {
	if report.Progress == nil {
		return planned
	}
	return done
}

// cacheReads marks the ports whose saved results are read.
func cacheReads(report *client.Report) map[string]bool {
	read := map[string]bool{}
	for _, link := range report.Links {
		read[link.From] = read[link.From] || link.Status == "cache_read"
	}
	return read
}

// remarks returns what is unusual about how a step ran.
func remarks(step client.Step) (all []string) {
	if step.MakesCalls {
		all = append(all, spellCalls(step))
	}
	if step.Iteration > 0 {
		all = append(all, "round "+humanize.Comma(step.Iteration))
	}
	if step.Mixed {
		all = append(all, "not saved, since an update reached it")
	}
	if i := slices.IndexFunc(step.Outputs, func(out client.Output) bool { return out.Measured }); i >= 0 && step.State == client.Completed {
		all = append(all, "saved, since "+step.Outputs[i].StoredBecause)
	}
	if slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.Thinned }) {
		all = append(all, "without rows that later steps would drop")
	}
	if step.Untouched {
		all = append(all, "left untouched, since it already holds these bytes")
	}
	if step.MayBeSpared {
		all = append(all, "spared if what it reads is as before")
	}
	if slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.SameRows }) {
		all = append(all, "same rows as before")
	}
	if step.Shuffled {
		all = append(all, "shuffled")
	}
	if step.SpilledBytes > 0 {
		all = append(all, "spilled "+spellBytes(step.SpilledBytes))
	}
	if slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.Verified }) {
		all = append(all, "equal to its saved result")
	}
	return all
}

// spellCalls tells how many rows a step calls users' code for, and what has become of the others.
func spellCalls(step client.Step) string {
	if step.Calls == nil {
		return "it may make calls"
	}
	text := count(*step.Calls, "new call")
	if step.CallsRemembered > 0 {
		text += ", " + humanize.Comma(step.CallsRemembered) + " remembered"
	}
	if step.RowsSetAside > 0 {
		text += ", " + count(step.RowsSetAside, "row") + " set aside"
	}
	if step.Left >= 1 {
		text += ", about " + step.Left.Duration().Round(time.Second).String() + " left"
	}
	return text
}

// summary lists each step with its reason, and then the totals.
func summary(report *client.Report) string {
	grid := display.Grid{Right: []bool{2: true, 3: true}}
	read := cacheReads(report)
	for _, step := range report.Steps {
		took := ""
		reason := step.Reason
		if step.State == client.Completed {
			took = duration(step.Busy)
		}
		if len(step.Writes) > 0 {
			reason += " (" + strings.Join(step.Writes, ", ") + ")"
		}
		grid.Add(verb(report, step, read), step.ID, rows(step), took, strings.Join(append([]string{reason}, remarks(step)...), "; "))
	}
	return grid.String() + "\n" + totals(report)
}

func totals(report *client.Report) string {
	var retained, finished, sparable int64
	for _, step := range report.Steps {
		if step.Status == client.Retained {
			retained++
		}
		if step.State == client.Completed {
			finished++
		}
		if step.MayBeSpared {
			sparable++
		}
	}
	all := count(int64(len(report.Steps)), "step")
	skipped := int64(len(report.Steps)) - retained
	total := fmt.Sprintf("Would run %s of %s.", humanize.Comma(retained), all)
	if report.Progress != nil {
		total = fmt.Sprintf("Ran %s of %s in %s.", humanize.Comma(finished), all, duration(report.Elapsed))
	}
	switch {
	case report.TimeSaved.Duration() < time.Millisecond:
	case len(report.Queries) > 0: // a query that runs may have skipped most of its work
		total += fmt.Sprintf(" Reuse %s about %s.", tense(report, "would save", "saved"), duration(report.TimeSaved))
	case skipped > 0:
		total += fmt.Sprintf(" Skipping %s %s about %s.", humanize.Comma(skipped), tense(report, "would save", "saved"), duration(report.TimeSaved))
	}
	if sparable > 0 {
		total += fmt.Sprintf(" %s may yet be spared.", count(sparable, "step"))
	}
	if report.CutOff != "" {
		total = report.CutOff + ".\n" + total
	}
	return updates(report) + total + "\n"
}
