package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/internal/ui/queries"
)

func (a *app) runsCommand() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use: "runs FILE", Short: "List a workflow's latest runs", Args: takes,
		Example: "  reprise runs sales.yaml",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			if limit < 1 {
				return usagef("--limit must be at least 1")
			}
			reports, err := s.client.Runs(ctx, s.workflow, limit)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(reports)
			}
			grid := display.Grid{Right: []bool{3: true, 4: true}}
			grid.Add("RUN", "STATE", "STARTED", "TOOK", "SAVED")
			for _, r := range reports {
				grid.Add(r.Run, state(r), humanize.Time(r.Started), duration(r.Elapsed), duration(r.TimeSaved))
			}
			_, err = fmt.Fprint(a.stdout, grid.String())
			return err
		}),
	}
	command.Flags().IntVar(&limit, "limit", 20, "at most `N` runs, of the 200 that are kept")
	return command
}

func state(r *client.Report) string {
	if r.Queued && r.State != client.Paused {
		return "queued"
	}
	return string(r.State)
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status RUN", Short: "Print a run's report as it stands", Args: takes,
		Example: "  reprise status " + exampleRun + " --cluster " + defaultListen,
		RunE: a.onRun(func(ctx context.Context, s *session) error {
			report, err := s.client.Attach(s.rest[0]).Status(ctx)
			if err != nil {
				return err
			}
			return s.printRun(report, true)
		}),
	}
}

func (a *app) waitCommand() *cobra.Command {
	return &cobra.Command{
		Use: "wait RUN", Short: "Follow a run to its end, and exit as `run` would", Args: takes,
		Example: "  reprise wait " + exampleRun + " --cluster " + defaultListen,
		RunE: a.onRun(func(ctx context.Context, s *session) error {
			live := newProgress(s.stderr)
			report, err := live.follow(ctx, s.client.Attach(s.rest[0]))
			if report == nil {
				return err
			}
			return cmp.Or(err, s.printRun(report, false))
		}),
	}
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use: "cancel RUN", Short: "Stop a run on a node, and wait until it has stopped", Args: takes,
		Example: "  reprise cancel " + exampleRun + " --cluster " + defaultListen,
		RunE: a.onCluster("cancel", func(ctx context.Context, s *session) error {
			run := s.client.Attach(s.rest[0])
			if err := run.Cancel(ctx); err != nil {
				return err
			}
			report, err := run.Wait(ctx)
			if report == nil {
				return errors.Join(err, ctx.Err())
			}
			return s.printRun(report, true)
		}),
	}
}

// printRun prints the report of a run that this command did not start. With measures it shows the run's error and each
// step's throughput. Without, it prints what `run` would.
func (s *session) printRun(report *client.Report, measures bool) error {
	s.warnOf(report)
	if s.json {
		return s.printJSON(report)
	}
	report = queries.Fold(report)
	text := fmt.Sprintf("Run %s of %s: %s\n", report.Run, display.Safe(report.Workflow), state(report))
	if measures && report.Error != nil {
		text += display.Safe(report.Error.Message) + "\n"
	}
	body := summary(report)
	if measures {
		body = flows(report) + "\n" + totals(report)
	}
	_, err := fmt.Fprint(s.stdout, text, "\n", body)
	return err
}
