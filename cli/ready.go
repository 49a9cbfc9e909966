package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/internal/net/rpc"
	"github.com/reprise-flow/reprise/internal/net/transport"
)

func (a *app) readyCommand() *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use: "ready", Short: "Exit 0 only if a node has joined its cluster and is serving", Args: takes,
		Example: "  reprise ready --cluster " + defaultListen,
		RunE: func(command *cobra.Command, _ []string) error {
			a.began = true
			address := cmp.Or(a.address(), defaultListen)
			if err := a.askIfReady(command.Context(), address, timeout); errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("the node at %s has not answered within %v; it may still be looking for its cluster", address, timeout)
			} else if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(map[string]bool{"ready": true})
			}
			_, err := fmt.Fprintln(a.stdout, "ready")
			return err
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 3*time.Second, "how long the node may take to answer, a `DURATION` such as 10s")
	return command
}

func (a *app) askIfReady(ctx context.Context, address string, timeout time.Duration) error {
	keys, err := transport.LoadKeys("", a.secretFile, false)
	if err != nil {
		return err
	}
	node, err := rpc.Connect(keys, address)
	if err != nil {
		return err
	}
	defer node.Close()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return node.Ready(ctx)
}
