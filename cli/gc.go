package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
)

func (a *app) gcCommand() *cobra.Command {
	var options client.TrimOptions
	command := &cobra.Command{
		Use: "gc FILE", Short: "Trim the warehouse, with all of its workflows, to its size limit, and remove results of earlier data and leftovers", Args: takes,
		Example: "  reprise cache gc sales.yaml --max-size 2GB",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			trimmed, err := s.client.Trim(ctx, options)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(trimmed)
			}
			_, err = fmt.Fprint(a.stdout, trimSummary(trimmed))
			return err
		}),
	}
	command.Flags().Func("max-size", "make `SIZE` the warehouse's limit, for later runs too (at first 10GB)", func(text string) error {
		bytes, ok := parseSize(text)
		options.MaxBytes = &bytes
		if !ok {
			return errors.New("write a size such as 500MB or 1.5GB")
		}
		return nil
	})
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "print what would be removed, and change nothing")
	return command
}

func trimSummary(t *client.Trimmed) string {
	var text strings.Builder
	grid := display.Grid{Right: []bool{2: true}}
	grid.Add("WORKFLOW", "PORT", "SIZE", "KEY", "MADE BY")
	var freed, ofCode int64
	for _, e := range t.Evicted {
		freed += e.Bytes
		maker := "a built-in operator"
		if e.UsersCode {
			maker = "your own code"
			ofCode++
		}
		grid.Add(e.Workflow, e.Port, spellBytes(e.Bytes), fmt.Sprintf("%.12s", e.Key), maker)
	}
	if len(t.Evicted) > 0 {
		fmt.Fprintln(&text, grid.String())
	}
	wording := "Evicted %s, %s, and removed %s. Results take %s; the limit is %s.\n"
	if t.DryRun {
		wording = "Would evict %s, %s, and remove %s. Results would take %s under a limit of %s.\n"
	}
	fmt.Fprintf(&text, wording, count(int64(len(t.Evicted)), "saved result"), spellBytes(freed), count(int64(len(t.Swept)), "leftover"),
		spellBytes(t.Bytes), spellBytes(t.MaxBytes))
	if len(t.Evicted) > 0 && t.Bytes+freed <= t.MaxBytes {
		fmt.Fprintln(&text, "Those were made from source files that have changed since, and each has a newer result.")
	}
	if ofCode > 0 {
		fmt.Fprintf(&text, "That includes %s of your own code, which only calling it again can replace.\n", count(ofCode, "result"))
	}
	if t.Bytes > t.MaxBytes {
		fmt.Fprintf(&text, "Spared are %s that the workflows' latest runs show or have from your own code, and %s that live runs use.\n", spellBytes(t.SparedBytes), spellBytes(t.PinnedBytes))
	}
	return text.String()
}
