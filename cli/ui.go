package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/internal/ui/web"
)

func (a *app) uiCommand() *cobra.Command {
	var f runFlags
	var port uint16
	command := f.addTo(a, &cobra.Command{
		Use: "ui FILE", Short: "Serve a page that shows the workflow, and runs it after each change", Args: takes,
		Example: "  reprise ui sales.yaml",
		RunE: a.onWorkflow(func(ctx context.Context, s *session) error {
			server, err := web.Listen(port, s.newWatch(f.options))
			if err != nil {
				return err
			}
			if a.json {
				err = a.printJSON(map[string]string{"address": server.Address()})
			} else {
				_, err = fmt.Fprintln(a.stdout, server.Address())
				fmt.Fprintln(a.stderr, "Open that address in a browser; whoever has it can run the workflow and read its results. Press Ctrl-C to stop.")
			}
			if err != nil {
				return err
			}
			return server.Serve(ctx)
		}),
	})
	command.PersistentPreRun = func(*cobra.Command, []string) { a.watches = true }
	command.Flags().Uint16Var(&port, "port", 0, "the `PORT` on 127.0.0.1 (default a free one)")
	return command
}
