package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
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
		Use: "show FILE NAME[.PORT]", Short: "Print a port's result in the workflow's latest run", Args: takes,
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
	result, err := s.client.Result(ctx, s.workflow, f.run, s.rest[0])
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
