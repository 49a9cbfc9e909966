package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/internal/net/transport"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/node"
)

const defaultListen = "127.0.0.1:7450"

// defaultGrace leaves a node time to close within the 30 s that Kubernetes gives a pod.
const defaultGrace = 25 * time.Second

func (a *app) nodeCommand() *cobra.Command {
	var c node.Config
	var join []string
	var grace time.Duration
	command := &cobra.Command{
		Use: "node", Short: "Serve as a node of a cluster", Args: takes,
		Example: "  reprise node\n  reprise node --listen 127.0.0.1:7451 --join " + defaultListen,
		RunE: func(command *cobra.Command, _ []string) error {
			a.began = true
			c.Listen = cmp.Or(c.Listen, defaultListen)
			c.Join = strings.Join(join, ",")
			c.SecretFile = a.secretFile
			c.Log = slog.New(slog.NewJSONHandler(a.stderr, nil))
			n, err := a.startNode(command.Context(), c)
			if err != nil {
				return err
			}
			a.expectWork()
			if a.ownsProcess {
				a.extraStopWait.Store(int64(max(grace, 0) + stopWait))
			}
			fmt.Fprintln(a.stdout, "listening on", n.Address())
			<-command.Context().Done()
			draining, cancel := context.WithTimeout(context.Background(), grace)
			defer cancel()
			n.Drain(draining)
			return n.Close()
		},
	}
	flags := command.Flags()
	flags.StringVar(&c.Listen, "listen", defaultListen, "the `HOST:PORT` to serve at; port 0 picks one")
	flags.StringSliceVar(&join, "join", nil, "the `HOST:PORT` of members, with commas between, or a name of several; this node may be one. Without it, begin a cluster")
	flags.DurationVar(&c.JoinWait, "join-wait", node.DefaultJoinWait, "the `DURATION` for which a node that is not in --join tries to reach one that is")
	flags.StringVar(&c.Advertise, "advertise", "", "the `HOST:PORT` at which others reach this node (default --listen)")
	flags.StringVar(&c.Name, "name", "", "the node's `NAME` in reports (default its address)")
	flags.DurationVar(&grace, "grace", defaultGrace, "the `DURATION` that running work gets to finish after SIGTERM or Ctrl-C")
	flags.Var(&a.memory, "memory", "the `SIZE` of rows that all runs may hold before they spill to disk (default two fifths of the memory)")
	flags.Func("local-copy", "the `SIZE` on disk of the node's copy of what it reads from and writes to a warehouse on S3, or 0 for none (default 2GB)", func(text string) error {
		bytes, ok := parseSize(text)
		if !ok || 0 < bytes && bytes < leastMemory {
			return errors.New("write 0, or a size of at least 1MB, such as 20GB")
		}
		c.LocalCopy = cmp.Or(bytes, -1)
		return nil
	})
	return command
}

func (a *app) nodesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "nodes", Short: "List a cluster's live members", Args: takes,
		Example: "  reprise nodes --cluster " + defaultListen,
		RunE: a.onCluster("nodes", func(ctx context.Context, s *session) error {
			nodes, err := s.client.Nodes(ctx)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(nodes)
			}
			grid := display.Grid{Right: []bool{2: true}}
			grid.Add("NAME", "ADDRESS", "CORES", "CONTROLS RUNS", "STARTED")
			for _, n := range nodes {
				grid.Add(n.Name, n.Address, strconv.Itoa(n.Cores), map[bool]string{true: "yes", false: "no"}[n.Controls], humanize.Time(n.Started))
			}
			_, err = fmt.Fprint(a.stdout, grid.String())
			return err
		}),
	}
}

func (a *app) certificateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "certificate", Short: "Print the TLS certificate and key with which other tools can reach a node", Args: takes,
		Example: "  (umask 077; reprise certificate > reprise.pem)",
		RunE: func(*cobra.Command, []string) error {
			a.began = true
			keys, err := transport.LoadKeys("", a.secretFile, false)
			if err != nil {
				return err
			}
			pem, err := keys.PEM()
			if err == nil {
				_, err = a.stdout.Write(pem)
			}
			return err
		},
	}
}
