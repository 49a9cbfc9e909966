package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/queries"
)

// driver carries out one request of another program, such as the Python package.
type driver struct {
	request
	events *events
	// end gathers the last event.
	end endEvent
}

func (a *app) driveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "drive", Short: "Take one request as JSON from another program, and answer with events", Args: takes,
		Long: "Take one request as a line of JSON on standard input, and answer with a line of JSON for each event. " +
			"A further line, or the end of the input, cancels the run or releases its results.",
		Example: "  reprise drive --warehouse .reprise",
		RunE: func(command *cobra.Command, _ []string) error {
			a.began = true
			return a.drive(command.Context(), bufio.NewReader(command.InOrStdin()))
		},
	}
}

func (a *app) drive(ctx context.Context, input *bufio.Reader) error {
	if a.ownsProcess {
		// If the caller dies, the next event must not kill this process before it has cancelled the run.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	}
	a.printed = true
	d := driver{events: startEvents(a.stdout)}
	defer d.events.stop()
	driven := *a
	driven.stderr = d.events
	driven.onReport = d.events.noteProgress

	err := d.readFrom(input)
	if err == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = input.ReadByte() // a byte, the end and an error all mean that the caller is done
			cancel()
		}()
		err = d.carryOut(ctx, &driven)
	}
	if err != nil {
		d.end.Cancelled = ctx.Err() != nil || errors.Is(err, client.ErrCancelled)
		d.end.Error = asFailure(err)
		d.events.finish(d.end)
	}
	return err
}

// carryOut sends the last event itself, unless it fails.
func (d *driver) carryOut(ctx context.Context, a *app) (err error) {
	if d.Memory != "" {
		if err := a.memory.Set(d.Memory); err != nil {
			return usagef("memory: %v", err)
		}
	}
	s := &session{app: a, file: d.File}
	if d.Action == actionRead {
		return s.with(ctx, d.readPort)
	}
	if s.workflow, err = d.workflow(); err != nil {
		return err
	}
	if d.Action == actionPlan {
		return s.with(ctx, d.plan)
	}
	return s.with(ctx, d.run)
}

func (d *driver) plan(ctx context.Context, s *session) error {
	report, err := s.client.Plan(ctx, s.workflow, d.options(s.memory))
	if err != nil {
		return err
	}
	d.end.describe(report)
	d.events.finish(d.end)
	return nil
}

func (d *driver) run(ctx context.Context, s *session) error {
	report, err := s.follow(ctx, d.options(s.memory))
	if report == nil {
		return err
	}
	defer s.client.Release(ctx, report.Run) //nolint:errcheck // the pins lapse by themselves
	d.end.describe(report)
	if err != nil {
		return err
	}
	var ports []string
	for _, step := range report.Steps {
		for _, out := range step.Outputs {
			if out.Required && !d.NoResults {
				ports = append(ports, out.Name)
			}
		}
	}
	return d.handOver(ctx, s, report, ports)
}

// readPort hands over one port of an earlier run. It does not read the workflow's file, which may have changed since.
func (d *driver) readPort(ctx context.Context, s *session) error {
	return d.handOver(ctx, s, &client.Report{Workflow: d.Workflow, Progress: &client.Progress{Run: d.Run}}, []string{d.Port})
}

// handOver sends the last event with the files of some ports, and keeps those in place until the caller has opened them.
func (d *driver) handOver(ctx context.Context, s *session, report *client.Report, ports []string) error {
	held := heldResults{client: s.client, report: report}
	defer held.release()
	end := d.end
	for _, port := range ports {
		result, err := held.add(ctx, port)
		if err != nil {
			return err
		}
		result.Name = strings.TrimSuffix(port, ".out")
		end.Results = append(end.Results, result)
	}
	d.events.finish(end)
	<-ctx.Done()
	return nil
}

// describe adds a report, and what the commands would print of it.
func (e *endEvent) describe(report *client.Report) {
	e.Report = report
	folded := queries.Fold(report)
	e.Summary = summary(folded) + explanation(report)
	read := cacheReads(folded)
	for _, step := range folded.Steps {
		e.Steps = append(e.Steps, stepLine{Name: step.ID, Outcome: strings.ToLower(verb(folded, step, read)), Reason: step.Reason, Seconds: step.Busy})
	}
	for _, warning := range report.Warnings {
		e.Warnings = append(e.Warnings, queries.Rename(report, warning))
	}
}
