package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/internal/ui/queries"
)

// headRows is how many rows of each required output a run prints.
const headRows = 10

// settings is the flag that gives parameters values.
type settings map[string]string

func (s *settings) addTo(command *cobra.Command) {
	*s = settings{}
	command.Flags().Func("set", "give a parameter a value, as `NAME=VALUE`", func(setting string) error {
		name, value, ok := strings.Cut(setting, "=")
		(*s)[strings.TrimSpace(name)] = value
		if !ok {
			return errors.New("write NAME=VALUE")
		}
		return nil
	})
}

var joinWays = map[string]client.Joins{"auto": client.JoinsBySize, "broadcast": client.JoinsBroadcast, "shuffle": client.JoinsShuffle}

// runFlags are the flags that run and plan share.
type runFlags struct {
	options client.Options
	set     settings
}

func (f *runFlags) addTo(a *app, command *cobra.Command) *cobra.Command {
	flags := command.Flags()
	f.set.addTo(command)
	flags.StringArrayVar(&f.options.Until, "until", nil, "only the operator, view or CTE `NAME` and its ancestors")
	flags.StringArrayVar(&f.options.Force, "force", nil, "run the operator, view or CTE `NAME`, and all below it, again")
	flags.StringArrayVar(&f.options.Retry, "retry", nil, "call again for the rows that the operator `NAME` has set aside")
	flags.BoolVar(&f.options.NoCache, "no-cache", false, "reuse nothing, and save nothing for later runs")
	flags.IntVar(&f.options.Workers, "workers", 0, "`N` workers for each step (default one per core in the cluster)")
	flags.Var(&a.memory, "memory", "the `SIZE` of rows to hold on each node before spilling to disk (default two fifths of its memory)")
	flags.Func("joins", "on a cluster, `HOW` to divide the rows of joins: auto (the default), broadcast or shuffle", func(how string) error {
		var known bool
		if f.options.Joins, known = joinWays[how]; !known {
			return errors.New("write auto, broadcast or shuffle")
		}
		return nil
	})
	command.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("workers") && f.options.Workers < 1 {
			return fmt.Errorf("--workers must be at least 1")
		}
		f.options.Set = f.set
		f.options.Memory = int64(a.memory)
		return nil
	}
	return command
}

func (a *app) planCommand() *cobra.Command {
	var f runFlags
	var format string
	command := f.addTo(a, &cobra.Command{
		Use: "plan FILE", Short: "Print what a run would do, and why, without running anything", Args: takes,
		Example: "  reprise plan sales.yaml --set top=3\n  reprise plan sales.yaml --format mermaid",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			spell, known := planFormats[format]
			if !known || a.json && format != "text" {
				return usagef("--format takes text, mermaid or dot, and does not go with --json")
			}
			if f.options.Explain && format != "text" {
				return usagef("--explain prints text, and does not go with a drawing")
			}
			report, err := s.client.Plan(ctx, s.workflow, f.options)
			if err != nil {
				return err
			}
			a.warnOf(report)
			if a.json {
				return a.printJSON(report)
			}
			if format != "text" {
				report = queries.Graph(report, queries.Outline(s.workflow, f.set))
			} else if !f.options.Explain {
				report = queries.Fold(report)
			}
			_, err = fmt.Fprint(a.stdout, spell(report), explanation(report))
			return err
		}),
	})
	command.Flags().StringVar(&format, "format", "text", "text, or a drawing in mermaid or dot")
	command.Flags().BoolVar(&f.options.Explain, "explain", false, "also print each step's columns, the estimated rows and the rewrites")
	return command
}

// explanation returns the text that follows a plan with --explain.
func explanation(report *client.Report) (text string) {
	for _, line := range report.Explanation {
		text += display.Safe(line) + "\n"
	}
	if text == "" {
		return ""
	}
	return "\n" + text
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	var detach, watch bool
	var maxCalls int64
	command := f.addTo(a, &cobra.Command{
		Use: "run FILE", Short: "Run a workflow, and reuse what earlier runs saved", Args: takes,
		Example: "  reprise run sales.yaml --set top=3\n  reprise run sales.yaml --watch",
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("max-calls") {
				f.options.MaxCalls = &maxCalls
			}
			do := (*session).run
			if watch {
				do = (*session).watch
				a.watches = true
			}
			if detach {
				if err := a.needCluster("--detach"); err != nil {
					return err
				}
				do = (*session).detach
			}
			return a.onWorkflow(func(ctx context.Context, s *session) error { return do(s, ctx, f.options) })(command, args)
		},
	})
	command.Flags().BoolVar(&f.options.Verify, "verify", false, "compute everything, and fail if a result differs from the saved one")
	command.Flags().BoolVar(&f.options.VerifyCalls, "verify-calls", false, "as --verify, and make remembered calls again too")
	command.Flags().Int64Var(&maxCalls, "max-calls", 0, "stop, and keep what is done, before your code is called for more than `N` new rows")
	command.Flags().BoolVar(&detach, "detach", false, "print the run's id and return; needs --cluster")
	command.Flags().BoolVar(&watch, "watch", false, "run again whenever the workflow, its code or its sources change")
	command.MarkFlagsMutuallyExclusive("detach", "watch")
	return command
}

func (s *session) detach(ctx context.Context, options client.Options) error {
	run, err := s.client.Submit(ctx, s.workflow, options)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(map[string]string{"run": run.ID})
	}
	_, err = fmt.Fprintln(s.stdout, run.ID)
	return err
}

func (s *session) run(ctx context.Context, options client.Options) error {
	report, err := s.follow(ctx, options)
	if report == nil {
		return err
	}
	defer s.client.Release(ctx, report.Run) //nolint:errcheck // the pins lapse by themselves, and the run has warned of storage that fails
	s.afterClose = func() error { return s.printSummary(report) }
	return s.printOutcome(ctx, report, err)
}

// printOutcome prints the warnings and outputs of a run that has ended, or its report as JSON. It returns the run's
// error, err, or else any error in printing.
func (s *session) printOutcome(ctx context.Context, report *client.Report, err error) error {
	s.warnOf(report)
	if s.json {
		return cmp.Or(err, s.printJSON(report))
	}
	if err == nil {
		err = s.printHeads(ctx, report)
	}
	return err
}

// warnOf prints a report's warnings.
func (a *app) warnOf(report *client.Report) {
	for _, warning := range report.Warnings {
		a.warn([]string{queries.Rename(report, warning)})
	}
}

// renamed returns a run's error with the names of queries in place of those of their parts.
func renamed(report *client.Report, err error) error {
	if report == nil || report.Error == nil || err == nil || len(report.Queries) == 0 {
		return err
	}
	return queries.Fold(report).Error
}

// printSummary comes last, so that its time is all that the user has waited, and not only the run's own.
func (s *session) printSummary(report *client.Report) error {
	if s.json {
		return nil
	}
	waited := *report.Progress
	waited.Elapsed = max(waited.Elapsed, client.Seconds(time.Since(s.asked).Seconds()))
	whole := *report
	whole.Progress = &waited
	_, err := fmt.Fprint(s.stdout, summary(queries.Fold(&whole)))
	return err
}

// longPlanning is longer than planning takes when the sources are unchanged. If planning outlasts it, steps will
// probably run.
const longPlanning = 20 * time.Millisecond

// follow runs the workflow to its end, with live progress on a terminal.
func (s *session) follow(ctx context.Context, options client.Options) (*client.Report, error) {
	live := newProgress(s.stderr)
	live.onReport = s.onReport
	defer live.draw(nil)
	live.draw([]string{checkingSources})
	defer time.AfterFunc(longPlanning, s.expectWork).Stop()
	run, err := s.client.Submit(ctx, s.workflow, options)
	if err != nil {
		return nil, err
	}
	defer run.CancelWith(ctx)()
	if first, err := run.Status(ctx); err == nil && first.State.Live() && slices.ContainsFunc(first.Steps, retained) {
		s.expectWork()
	}
	return live.follow(context.WithoutCancel(ctx), run)
}

func retained(step client.Step) bool { return step.Status == client.Retained }

func (s *session) printHeads(ctx context.Context, report *client.Report) error {
	for _, step := range report.Steps {
		for _, out := range step.Outputs {
			if !out.Required {
				continue
			}
			result, err := s.client.Head(ctx, report, out.Name, headRows)
			if err != nil {
				return err
			}
			name := strings.TrimSuffix(out.Name, ".out")
			fmt.Fprintf(s.stdout, "%s: %s\n", display.Safe(name), count(result.Rows, "row"))
			err = s.printTable(result, headRows, name)
			result.Release()
			if err != nil {
				return err
			}
			fmt.Fprintln(s.stdout)
		}
	}
	return nil
}
