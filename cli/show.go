package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/internal/ui/queries"
	"github.com/reprise-flow/reprise/workflow"
)

// tableRows is how many rows the table format shows without --limit.
const tableRows = 40

type showFlags struct {
	run, name string
	format    display.Format
	limit     int64
}

func (a *app) showCommand() *cobra.Command {
	var f showFlags
	command := &cobra.Command{
		Use: "show FILE NAME[.PORT]", Short: "Print the rows of a port, view or CTE in the workflow's latest run", Args: takes,
		Example: "  reprise show sales.yaml result --format csv",
		PreRunE: func(command *cobra.Command, _ []string) error { return f.check(a, command) },
		RunE:    a.onWorkflow(func(ctx context.Context, s *session) error { return s.show(ctx, f) }),
	}
	command.Flags().StringVar(&f.run, "run", "", "the run's `ID` (default the latest)")
	f.addTo(command)
	return command
}

// addTo adds the flags that say how to print rows.
func (f *showFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.name, "format", "table", strings.Join(display.Formats, ", ")+"; --json means jsonl")
	command.Flags().Int64Var(&f.limit, "limit", 0, fmt.Sprintf("at most `N` rows (default %d for a table, else all)", tableRows))
}

func (f *showFlags) check(a *app, command *cobra.Command) (err error) {
	if a.json && !command.Flags().Changed("format") {
		f.name = "jsonl"
	}
	switch {
	case f.limit < 0:
		return errors.New("--limit must not be negative")
	case command.Flags().Changed("limit"):
	case f.name == "table":
		f.limit = tableRows
	default:
		f.limit = math.MaxInt64
	}
	if out, ok := a.stdout.(*os.File); ok && (f.name == "arrow" || f.name == "parquet") && term.IsTerminal(int(out.Fd())) {
		return fmt.Errorf("%s is a binary format; send it to a file with >", f.name)
	}
	f.format, err = display.FormatNamed(f.name)
	return err
}

func (s *session) show(ctx context.Context, f showFlags) error {
	s.rest[0] = s.spelled(s.rest[0])
	result, err := s.client.Result(ctx, s.workflow, f.run, s.rest[0])
	if f.run == "" {
		if options, ok := s.runFor(ctx, strings.TrimSuffix(s.rest[0], ".out"), err); ok {
			if err == nil {
				result.Release()
			} else {
				s.complain("", "Computing "+options.Until[0]+", since its rows are not stored.")
			}
			return s.compute(ctx, options, f)
		}
	}
	return s.printResult(result, err, f)
}

// spelled returns the name of a script's view or CTE as the script spells it, since SQL ignores case.
func (s *session) spelled(name string) string {
	if document := s.workflow.Document(); workflow.IsScript(document) {
		all := workflow.Operators(document)
		if at := slices.IndexFunc(all, func(other string) bool { return strings.EqualFold(other, name) }); at >= 0 && !slices.Contains(all, name) {
			return all[at]
		}
	}
	return name
}

// runFor returns the run that gives the rows of a query or CTE, if no run has stored them. It does so too after a run of
// just some queries, so that two names shown in turn come from the same data. It has the parameters of the latest run.
func (s *session) runFor(ctx context.Context, name string, unread error) (options client.Options, ok bool) {
	options.Until = []string{name}
	runs, err := s.client.Runs(ctx, s.workflow, 1)
	if err != nil || len(runs) == 0 {
		return options, err == nil && queries.Has(s.workflow, name)
	}
	options.Set = runs[0].Set
	failure := client.AsError(unread)
	// The name is unknown to the run, and so Invalid, if it is new in a sql operator's file.
	isUnstored := failure != nil && (failure.Kind == client.NotStored || failure.Kind == client.Invalid)
	return options, (isUnstored || unread == nil && len(runs[0].Until) > 0) && (slices.Contains(runs[0].Queries, name) || queries.Has(s.workflow, name))
}

// compute runs the workflow up to one query or CTE, and prints its rows.
func (s *session) compute(ctx context.Context, options client.Options, f showFlags) error {
	return s.afterRun(ctx, options, func(report *client.Report) error {
		result, err := s.client.Result(ctx, s.workflow, report.Run, options.Until[0])
		return s.printResult(result, err, f)
	})
}

// afterRun runs the workflow without a summary. If that succeeds, it does something while the run's outputs are pinned.
func (s *session) afterRun(ctx context.Context, options client.Options, do func(*client.Report) error) error {
	report, err := s.follow(ctx, options)
	if report == nil {
		return err
	}
	defer s.client.Release(ctx, report.Run) //nolint:errcheck // the pins lapse by themselves
	s.warnOf(report)
	if err != nil {
		return err
	}
	return do(report)
}

// printResult prints and releases a result, or else returns the error from opening it with its cure.
func (s *session) printResult(result *client.Result, err error, f showFlags) error {
	if failure := client.AsError(err); failure != nil && failure.Kind == client.NotStored {
		failure.Message += ":\n  " + s.suggestion("run", "--until", failure.Step)
	}
	if err != nil {
		return err
	}
	defer result.Release()
	s.warn(result.Warnings)
	s.printed = true
	if f.name != "table" {
		return f.format.Write(s.stdout, result, f.limit)
	}
	if f.run != "" {
		return s.printTable(result, f.limit, s.rest[0], "--run", f.run)
	}
	return s.printTable(result, f.limit, s.rest[0])
}

// printTable prints the first rows of a result, and the command that gives them all.
func (s *session) printTable(result *client.Result, limit int64, showArgs ...string) error {
	err := display.Table.Write(s.stdout, result, limit)
	if err == nil && result.Rows > limit {
		all := "add --format csv"
		if s.file != "" {
			all = s.suggestion("show", append(showArgs, "--format", "csv")...)
		}
		_, err = fmt.Fprintf(s.stdout, "… and %s; for all: %s\n", count(result.Rows-limit, "more row"), display.Safe(all))
	}
	return err
}
