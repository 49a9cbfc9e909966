package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/display"
)

// progress redraws a few lines at the foot of a terminal. On anything else it writes nothing.
type progress struct {
	terminal *os.File
	drawn    int
}

func newProgress(w io.Writer) *progress {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return &progress{terminal: f}
	}
	return &progress{}
}

// follow shows a run until it ends, and returns what client.Run.Wait would.
func (p *progress) follow(ctx context.Context, run *client.Run) (last *client.Report, err error) {
	defer p.draw(nil)
	for report, failure := range run.Follow(ctx) {
		if last, err = report, failure; report != nil && report.State == client.Running {
			p.show(report)
		}
	}
	return last, err
}

func (p *progress) show(report *client.Report) {
	grid := display.Grid{Right: []bool{2: true}}
	var retained, finished int64
	for _, step := range report.Steps {
		if step.Status == client.Retained {
			retained++
		}
		switch step.State {
		case client.Completed:
			finished++
		case client.Running:
			grid.Add("running", step.ID, rows(step))
		}
	}
	head := fmt.Sprintf("%s: %d of %s done, %d skipped, %s", display.Safe(report.Workflow),
		finished, count(retained, "step"), int64(len(report.Steps))-retained, duration(report.Elapsed))
	if report.Queued {
		head = display.Safe(report.Workflow) + ": waiting for other runs to end"
	}
	p.draw(append([]string{head}, grid.Lines()...))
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
