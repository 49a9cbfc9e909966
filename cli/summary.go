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
	"github.com/reprise-flow/reprise/internal/display"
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
		if out.Rows != nil && (step.Status == client.Skipped || step.State != "") {
			known = append(known, count(*out.Rows, "row"))
		}
	}
	return strings.Join(known, " + ")
}

// verb says in a word what became of a step, or what would. The ports in read have cache reads.
func verb(report *client.Report, step client.Step, read map[string]bool) string {
	switch {
	case step.Status == client.Retained && report.Progress == nil:
		return "run"
	case step.Status == client.Retained || step.State != "":
		words := map[client.State]string{client.Completed: "ran", client.Running: "running", client.Failed: "FAILED", client.Cancelled: "stopped"}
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

// summary lists each step with its reason, and then the totals.
func summary(report *client.Report) string {
	grid := display.Grid{Right: []bool{2: true, 3: true}}
	read := map[string]bool{}
	for _, link := range report.Links {
		read[link.From] = read[link.From] || link.Status == "cache_read"
	}
	var retained, finished int64
	for _, step := range report.Steps {
		word, took := verb(report, step, read), ""
		if step.Status == client.Retained {
			retained++
		}
		if step.State == client.Completed {
			finished, took = finished+1, duration(step.Busy)
		}
		reason := step.Reason
		if len(step.Writes) > 0 {
			reason += " (" + strings.Join(step.Writes, ", ") + ")"
		}
		if step.SpilledBytes > 0 {
			reason += "; spilled " + spellBytes(step.SpilledBytes)
		}
		if slices.ContainsFunc(step.Outputs, func(out client.Output) bool { return out.Verified }) {
			reason += "; equal to its saved result"
		}
		grid.Add(word, step.ID, rows(step), took, reason)
	}

	all, skipped := count(int64(len(report.Steps)), "step"), int64(len(report.Steps))-retained
	total := fmt.Sprintf("Would run %s of %s.", humanize.Comma(retained), all)
	if report.Progress != nil {
		total = fmt.Sprintf("Ran %s of %s in %s.", humanize.Comma(finished), all, duration(report.Elapsed))
	}
	if skipped > 0 && report.TimeSaved.Duration() >= time.Millisecond {
		total += fmt.Sprintf(" Skipping %s %s about %s.", humanize.Comma(skipped), tense(report, "would save", "saved"), duration(report.TimeSaved))
	}
	return grid.String() + "\n" + total + "\n"
}
