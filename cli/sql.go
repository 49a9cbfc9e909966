package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/sql/syntax"
	"github.com/reprise-flow/reprise/workflow"
)

func (a *app) sqlCommand() *cobra.Command {
	var run runFlags
	var show showFlags
	command := run.addTo(a, &cobra.Command{
		Use: "sql QUERY", Short: "Print a SQL query's rows, and reuse what earlier queries in this folder saved", Args: takesQuery,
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

// takesQuery is takes with advice on the usual slips.
func takesQuery(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("QUERY is missing; give it in quotes, or give - to read standard input")
	case len(args) > 1:
		return fmt.Errorf("unexpected argument %q; put the whole query in double quotes", args[1])
	case strings.EqualFold(filepath.Ext(args[0]), ".sql") && len(strings.Fields(args[0])) == 1:
		return fmt.Errorf("QUERY is the SQL itself; for a file, use `reprise run %s` or `reprise sql - < %[1]s`", args[0])
	}
	return takes(command, args)
}

// shieldComments returns a command line in which a query that begins with a comment cannot be taken for a flag.
func shieldComments(args []string) []string {
	shielded := append([]string{}, args...)
	for i, arg := range args {
		line, _, hasLines := strings.Cut(arg, "\n")
		isComment := strings.HasPrefix(line, "-- ") || hasLines && strings.HasPrefix(line, "--") && !strings.Contains(line, "=")
		if isComment && slices.Contains(args[:i], "sql") {
			shielded[i] = " " + arg
		}
	}
	return shielded
}

// query runs a script, and prints nothing on standard output but the rows of its bare queries.
func (s *session) query(ctx context.Context, options client.Options, f showFlags) error {
	return s.afterRun(ctx, options, func(report *client.Report) error { return s.printQueries(ctx, report, f) })
}

func (s *session) printQueries(ctx context.Context, report *client.Report, f showFlags) error {
	var written []string
	for _, step := range report.Steps {
		written = append(written, step.Writes...)
	}
	names := resultNames(string(s.workflow.Document().Text))
	switch {
	case written != nil:
		s.complain("", "Wrote "+english.WordSeries(written, "and")+".")
	case names == nil:
		s.warn([]string{"there is no SELECT to print, and views and tables do not outlast the command; end the script with a SELECT"})
	}
	if len(names) > 1 && f.name != "table" {
		s.warn([]string{fmt.Sprintf("only the last of the %d queries is printed, since %s holds one table", len(names), f.name)})
		names = names[len(names)-1:]
	}
	f.run = report.Run
	for i, name := range names {
		if i > 0 {
			fmt.Fprintln(s.stdout)
		}
		s.rest = []string{name}
		if err := s.show(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// resultNames returns the names of a script's bare queries, in order. The last is result, the one before it result_2, and so on.
func resultNames(script string) (names []string) {
	commands, _ := syntax.ParseScript(script) // it has run
	for _, c := range commands {
		switch {
		case c.Verb != syntax.Show:
		case names == nil:
			names = append(names, workflow.ResultName)
		default:
			names = append(names, fmt.Sprintf("%s_%d", workflow.ResultName, len(names)+1))
		}
	}
	slices.Reverse(names)
	return names
}
