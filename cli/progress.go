package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/internal/ui/queries"
)

// checkingSources stands for the progress until a run has been planned.
const checkingSources = "Checking the workflow and its sources…"

// progress redraws a few lines at the foot of a terminal. On anything else it writes only what operators print.
type progress struct {
	out      io.Writer
	terminal *os.File
	drawn    int
	// logged is the number of the last line of the log that was shown.
	logged int64
	// onReport, if it is set, is given each report.
	onReport func(*client.Report)
}

func newProgress(w io.Writer) *progress {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return &progress{out: w, terminal: f}
	}
	return &progress{out: w}
}

// follow shows a run until it ends, and returns what client.Run.Wait would.
func (p *progress) follow(ctx context.Context, run *client.Run) (last *client.Report, err error) {
	defer p.draw(nil)
	for report, failure := range run.Follow(ctx) {
		last = report
		err = failure
		if report == nil {
			continue
		}
		p.log(report.Log)
		if p.onReport != nil {
			p.onReport(report)
		}
		if report.State.Live() {
			p.show(report)
		}
	}
	return last, renamed(last, err)
}

// log writes the lines that are new, above what is redrawn.
func (p *progress) log(lines []client.LogLine) {
	var text strings.Builder
	for _, line := range lines {
		if line.Number <= p.logged {
			continue
		}
		if missed := line.Number - p.logged - 1; missed > 0 {
			fmt.Fprintf(&text, "… %s left out\n", count(missed, "line"))
		}
		p.logged = line.Number
		fmt.Fprintln(&text, display.Safe(fmt.Sprintf("[%s] %s", strings.TrimSuffix(line.Step+"@"+line.Node, "@"), strings.ReplaceAll(line.Text, "\t", "    "))))
	}
	if text.Len() > 0 {
		p.draw(nil)
		_, _ = io.WriteString(p.out, text.String())
	}
}

func (p *progress) show(report *client.Report) {
	if p.terminal != nil {
		p.draw(progressLines(report))
	}
}

// progressLines gives a run's totals so far, and then a line for each step that is under way.
func progressLines(report *client.Report) []string {
	report = queries.Fold(report)
	grid := display.Grid{Right: []bool{2: true}}
	var retained, finished int64
	for _, step := range report.Steps {
		if step.Status == client.Retained {
			retained++
		}
		switch step.State {
		case client.Completed:
			finished++
		case client.Running, client.Paused:
			grid.Add(string(step.State), step.ID, rows(step), strings.Join(remarks(step), "; "))
		}
	}
	head := fmt.Sprintf("%s: %d of %s done, %d skipped, %s", display.Safe(report.Workflow),
		finished, count(retained, "step"), int64(len(report.Steps))-retained, duration(report.Elapsed))
	if report.State == client.Paused {
		head += ", paused"
	} else if report.Queued {
		head = display.Safe(report.Workflow) + ": waiting for other runs to end"
	}
	return append([]string{head}, grid.Lines()...)
}

// draw replaces what was drawn last. Lines are cut to the window, since one that wraps or scrolls cannot be erased.
func (p *progress) draw(lines []string) {
	if p.terminal == nil {
		return
	}
	width, height, err := term.GetSize(int(p.terminal.Fd()))
	if err != nil || width < 2 || height < 2 {
		width, height = 80, 24
	}
	var out strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&out, "\r\x1b[%dA\x1b[J", p.drawn)
	}
	p.drawn = min(len(lines), height-1)
	for _, line := range lines[:p.drawn] {
		out.WriteString(display.Clip(line, width-1) + "\n")
	}
	_, _ = p.terminal.WriteString(out.String())
}
