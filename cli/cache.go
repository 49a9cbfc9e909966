package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/internal/ui/queries"
)

func (a *app) cacheCommand() *cobra.Command {
	cache := &cobra.Command{
		Use: "cache", Short: "List, evict, trim and check saved results", Args: cobra.NoArgs,
		Example: "  reprise cache ls sales.yaml",
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	cache.AddCommand(a.lsCommand(), a.evictCommand(), a.gcCommand(), a.verifyCommand())
	return cache
}

func (a *app) lsCommand() *cobra.Command {
	var set settings
	command := &cobra.Command{
		Use: "ls FILE", Short: "List a workflow's saved results, and whether the file can use them", Args: takes,
		Example: "  reprise cache ls sales.yaml --set top=3",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			results, warnings, err := s.client.SavedFor(ctx, s.workflow, client.Options{Set: set})
			a.warn(warnings)
			if err != nil {
				return err
			}
			return s.printSaved(results, "%s, %s.\n", "USABLE", func(r client.SavedResult) string {
				return map[bool]string{true: "yes", false: "no"}[r.Usable]
			})
		}),
	}
	set.addTo(command)
	return command
}

func (a *app) evictCommand() *cobra.Command {
	var upstream bool
	command := &cobra.Command{
		Use: "evict FILE [NAME...]", Short: "Remove the saved results of the named operators, views or CTEs, or of all", Args: takes,
		Example: "  reprise cache evict sales.yaml totals --upstream",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			evict := s.client.Evict
			if upstream {
				evict = s.client.EvictUpstream
			}
			results, err := evict(ctx, s.workflow, s.rest...)
			if err != nil {
				return err
			}
			return s.printSaved(results, "Evicted %s, %s.\n", "RUN", func(r client.SavedResult) string { return r.Run })
		}),
	}
	command.Flags().BoolVar(&upstream, "upstream", false, "also remove those of all operators above the named ones")
	return command
}

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify FILE", Short: "Check a workflow's saved results against their checksums, and drop the damaged", Args: takes,
		Example: "  reprise cache verify sales.yaml",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			results, err := s.client.Verify(ctx, s.workflow)
			if err != nil {
				return err
			}
			unsound := slices.DeleteFunc(slices.Clone(results), func(r client.SavedResult) bool { return r.Usable })
			for _, r := range unsound {
				a.complain("", fmt.Sprintf("%s (%.12s): %s", r.Port, r.Key, r.Reason))
			}
			if a.json {
				err = a.printJSON(results)
			} else {
				_, err = fmt.Fprintf(a.stdout, "Checked %s.\n", count(int64(len(results)), "saved result"))
			}
			if len(unsound) > 0 {
				return fmt.Errorf("%s failed the check; the next run computes what it needs again", count(int64(len(unsound)), "saved result"))
			}
			return err
		}),
	}
}

// printSaved prints a table of results, with one extra column given by heading and cell. It ends with a line in the
// format totals, which takes their count and size.
func (s *session) printSaved(results []client.SavedResult, totals, heading string, cell func(client.SavedResult) string) error {
	if s.json {
		return s.printJSON(results)
	}
	first, name := "PORT", func(r client.SavedResult) string { return r.Port }
	if queries.Outline(s.workflow, nil) != nil {
		first, name = "NAME", savedName
	}
	grid := display.Grid{Right: []bool{1: true, 2: true, 3: true}}
	grid.Add(first, "ROWS", "SIZE", "SAVES", "WRITTEN", "LAST USED", heading, "KEY", "WHAT")
	var bytes int64
	for _, r := range results {
		bytes += r.Bytes
		grid.Add(name(r), humanize.Comma(r.Rows), spellBytes(r.Bytes), duration(r.Compute), humanize.Time(r.Written), humanize.Time(r.Used),
			cell(r), fmt.Sprintf("%.12s", r.Key), fmt.Sprintf("%.60s", r.About))
	}
	if len(results) > 0 {
		fmt.Fprintln(s.stdout, grid.String())
	}
	_, err := fmt.Fprintf(s.stdout, totals, count(int64(len(results)), "saved result"), spellBytes(bytes))
	return err
}

// savedName returns the name that evicts a result and, in brackets, which part of that the result is.
func savedName(r client.SavedResult) string {
	port := strings.TrimSuffix(r.Port, ".out")
	if r.Owner != "" {
		return r.Owner + " (" + strings.TrimPrefix(port, r.Owner+":") + ")"
	}
	if operator, phase, ok := strings.Cut(port, "/"); ok {
		return operator + " (" + phase + ")"
	}
	return port
}

func spellBytes(n int64) string { return humanize.Bytes(uint64(n)) }
