package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/workflow"
)

func (a *app) sqlCommand() *cobra.Command {
	var run runFlags
	var show showFlags
	command := run.addTo(a, &cobra.Command{
		Use: "sql QUERY", Short: "Print a SQL query's rows, and reuse what earlier queries in this folder saved", Args: takes,
		Long:    "Print a SQL query's rows, and reuse what earlier queries in this folder saved. QUERY may be a script, or - for standard input.",
		Example: `  reprise sql "SELECT region, sum(amount) FROM 'sales/*.csv' GROUP BY ALL" --format csv`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := show.check(a, command); err != nil {
				return err
			}
			a.began = true
			text := args[0]
			if text == "-" {
				piped, err := io.ReadAll(io.LimitReader(command.InOrStdin(), workflow.MaxSize+1))
				if err != nil {
					return err
				}
				text = string(piped)
			}
			w, err := workflow.FromSQL(text, ".")
			if err != nil {
				return err
			}
			return (&session{app: a, workflow: w}).with(command.Context(), func(ctx context.Context, s *session) error {
				return s.query(ctx, run.options, show)
			})
		},
	})
	show.addTo(command)
	for _, name := range []string{"until", "force", "retry"} {
		_ = command.Flags().MarkHidden(name) // it is there
	}
	return command
}

// query runs a script, and prints nothing but its result, if it has one.
func (s *session) query(ctx context.Context, options client.Options, f showFlags) error {
	report, err := s.follow(ctx, options)
	if report == nil {
		return err
	}
	defer s.client.Release(ctx, report.Run) //nolint:errcheck // the pins lapse by themselves
	s.warn(report.Warnings)
	if err != nil || !slices.ContainsFunc(report.Steps, func(step client.Step) bool { return step.Operator == workflow.ResultName }) {
		return err
	}
	f.run, s.rest = report.Run, []string{workflow.ResultName}
	return s.show(ctx, f)
}
