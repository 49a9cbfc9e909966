package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/workflow"
)

// session is a command's client, of a cluster or of a node in this process, and its workflow, if it has one.
type session struct {
	*app
	client   *client.Client
	file     string
	workflow *workflow.Workflow
	// rest holds the arguments, less FILE.
	rest []string
	// afterClose, if the action has set it, is called once the node or the connection has been closed.
	afterClose func() error
}

type (
	action func(ctx context.Context, s *session) error
	runE   = func(*cobra.Command, []string) error
)

// onWorkflow returns the RunE of a command whose first argument is a workflow file.
func (a *app) onWorkflow(do action) runE {
	return func(command *cobra.Command, args []string) error {
		a.began = true
		w, err := workflow.Load(args[0])
		if err != nil {
			return err
		}
		return (&session{app: a, file: args[0], workflow: w, rest: args[1:]}).with(command.Context(), do)
	}
}

// onRun returns the RunE of a command that needs no workflow.
func (a *app) onRun(do action) runE {
	return func(command *cobra.Command, args []string) error {
		a.began = true
		if warehouse, _ := a.storage(); a.address() == "" && warehouse == "" {
			if _, err := os.Stat(node.DefaultWarehouse); err != nil {
				return usagef("this folder has no warehouse. For a run on a node, add --cluster HOST:PORT; for another, " +
					"--warehouse with the .reprise folder beside its workflow")
			}
		}
		return (&session{app: a, rest: args}).with(command.Context(), do)
	}
}

// onCluster is onRun for what needs a node that listens.
func (a *app) onCluster(what string, do action) runE {
	return func(command *cobra.Command, args []string) error {
		if err := a.needCluster(what); err != nil {
			return err
		}
		return a.onRun(do)(command, args)
	}
}

func (a *app) needCluster(what string) error {
	a.began = true
	if a.address() != "" {
		return nil
	}
	return usagef("%s needs a node. Start one with\n  reprise node\nand then add --cluster %s", what, defaultListen)
}

func (a *app) address() string { return cmp.Or(a.cluster, os.Getenv("REPRISE_CLUSTER")) }

func (a *app) storage() (warehouse, catalog string) {
	return cmp.Or(a.warehouse, os.Getenv("REPRISE_WAREHOUSE")), cmp.Or(a.catalog, os.Getenv("REPRISE_CATALOG"))
}

func (a *app) startNode(ctx context.Context, c node.Config) (*node.Node, error) {
	c.Warehouse, c.Catalog = a.storage()
	c.Registry = a.registry
	c.Memory = int64(a.memory)
	if a.ownsProcess {
		tuneCollector(c.Memory)
		if c.MakesCatalog() { // nothing is saved yet, and making the catalog leaves the other cores idle
			go a.expectWork()
		}
	}
	return node.Start(ctx, c)
}

func (s *session) with(ctx context.Context, do action) (err error) {
	var opened io.Closer
	if s.address() != "" {
		if s.client, err = client.Dial(ctx, s.address(), client.DialOptions{SecretFile: s.secretFile}); err != nil {
			return err
		}
		opened = s.client
	} else {
		n, err := s.startNode(ctx, node.Config{Dir: filepath.Dir(s.file), KeepWarm: s.watches})
		if err != nil {
			return err
		}
		s.client = n.Client()
		opened = n
	}
	err = do(ctx, s)
	if closing := opened.Close(); closing != nil {
		s.warn([]string{closing.Error()})
	}
	if s.afterClose != nil {
		err = cmp.Or(err, s.afterClose())
	}
	return err
}

// takes is a cobra.PositionalArgs that checks a command's arguments against the names in its Use line. A name in
// brackets may repeat or be absent.
func takes(command *cobra.Command, args []string) error {
	names := strings.Fields(command.Use)[1:]
	required := len(names)
	if strings.HasSuffix(command.Use, "...]") {
		required--
	}
	if len(args) < required {
		return fmt.Errorf("%s is missing", names[len(args)])
	}
	if required == len(names) && len(args) > required {
		return fmt.Errorf("unexpected argument %q", args[required])
	}
	return nil
}

// suggestion returns a command line, ready to paste, for another command on the same workflow and warehouse.
func (s *session) suggestion(command string, args ...string) string {
	words := append([]string{"reprise", command, s.file}, args...)
	flags := [][2]string{{"--warehouse", s.warehouse}, {"--catalog", withoutPassword(s.catalog)}, {"--cluster", s.cluster}, {"--secret-file", s.secretFile}}
	for _, flag := range flags {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return shellescape.QuoteCommand(words)
}

// withoutPassword keeps a database's password off the screen. A pasted command then takes it from PGPASSWORD.
func withoutPassword(catalog string) string {
	u, err := url.Parse(catalog)
	if !strings.Contains(catalog, "://") {
		return catalog
	} else if err != nil {
		return ""
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	query := u.Query()
	query.Del("password")
	query.Del("sslpassword")
	u.RawQuery = query.Encode()
	return u.String()
}
