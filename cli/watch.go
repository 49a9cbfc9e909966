package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/watch"
	"github.com/reprise-flow/reprise/workflow"
)

func (s *session) newWatch(options client.Options) watch.Watch {
	s.expectWork()
	return watch.Watch{Client: s.client, Registry: s.registry, File: s.file, Options: options}
}

// watch runs the workflow after each change, until it is interrupted.
func (s *session) watch(ctx context.Context, options client.Options) error {
	w := s.newWatch(options)
	w.Observer = &watching{session: s, context: ctx, live: newProgress(s.stderr)}
	w.Run(ctx)
	return ctx.Err()
}

// watching prints each run of a watch as `run` would.
type watching struct {
	*session
	context context.Context
	live    *progress
}

func (w *watching) Loaded(*workflow.Workflow, client.Options) { w.asked = time.Now() }

func (w *watching) Refused(err error) {
	w.live.draw(nil)
	w.printed = false
	w.fail(err)
	w.wait()
}

func (w *watching) Progress(report *client.Report) {
	w.live.log(report.Log)
	w.live.show(report)
}

func (w *watching) Ended(flow *workflow.Workflow, report *client.Report, err error, superseded bool) {
	w.live.draw(nil)
	if report != nil {
		w.live.log(report.Log)
	}
	w.live = newProgress(w.stderr)
	w.workflow = flow
	w.printed = false
	if w.context.Err() != nil {
		return
	}
	if superseded {
		fmt.Fprintln(w.stderr, "The run was cancelled, since the workflow or what it reads has changed.")
		return
	}
	if report != nil {
		err = cmp.Or(w.printOutcome(w.context, report, err), w.printSummary(report))
	}
	if err != nil {
		w.fail(renamed(report, err))
	}
	w.wait()
}

func (w *watching) wait() {
	w.complain("", fmt.Sprintf("[%s] Watching %s and what it reads. Press Ctrl-C to stop.\n\n", time.Now().Format(time.TimeOnly), w.file))
}
