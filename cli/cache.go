package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/display"
)

func (a *app) cacheCommand() *cobra.Command {
	cache := &cobra.Command{
		Use: "cache", Short: "List and evict saved results", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	cache.AddCommand(&cobra.Command{
		Use: "ls FILE", Short: "List a workflow's saved results", Args: takes,
		Example: "  reprise cache ls sales.yaml",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			results, err := s.client.Saved(ctx, s.workflow)
			if err != nil {
				return err
			}
			return a.printSaved(results, "%s, %s.\n")
		}),
	}, &cobra.Command{
		Use: "evict FILE [NAME...]", Short: "Remove the saved results of the named operators, or of all", Args: takes,
		Example: "  reprise cache evict sales.yaml totals",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			results, err := s.client.Evict(ctx, s.workflow, s.rest...)
			if err != nil {
				return err
			}
			return a.printSaved(results, "Evicted %s, %s.\n")
		}),
	})
	return cache
}

// printSaved lists results, and ends with their count and size in a given wording.
func (a *app) printSaved(results []client.SavedResult, totals string) error {
	if a.json {
		return a.printJSON(results)
	}
	grid := display.Grid{Right: []bool{1: true, 2: true, 3: true}}
	grid.Add("PORT", "ROWS", "SIZE", "TOOK", "LAST USED", "KEY")
	var bytes uint64
	for _, r := range results {
		bytes += uint64(r.Bytes)
		grid.Add(r.Port, humanize.Comma(r.Rows), humanize.Bytes(uint64(r.Bytes)), duration(r.Compute), humanize.Time(r.Used), fmt.Sprintf("%.12s", r.Key))
	}
	if len(results) > 0 {
		fmt.Fprintln(a.stdout, grid.String())
	}
	_, err := fmt.Fprintf(a.stdout, totals, count(int64(len(results)), "saved result"), humanize.Bytes(bytes))
	return err
}
