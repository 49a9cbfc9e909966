package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/workflow"
)

// session is a command's workflow and the node that serves it.
type session struct {
	*app
	client   *client.Client
	file     string
	workflow *workflow.Workflow
	// rest holds the arguments after FILE.
	rest []string
}

// onWorkflow returns the RunE of a command whose first argument is a workflow file.
func (a *app) onWorkflow(do func(ctx context.Context, s *session) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.began = true
		w, err := workflow.Load(args[0])
		if err != nil {
			return err
		}
		config := node.Config{
			Warehouse: cmp.Or(a.warehouse, os.Getenv("REPRISE_WAREHOUSE"), filepath.Join(filepath.Dir(args[0]), node.DefaultWarehouse)),
			Catalog:   cmp.Or(a.catalog, os.Getenv("REPRISE_CATALOG")),
		}
		if strings.Contains(config.Warehouse+config.Catalog, "://") {
			return usagef("the warehouse must be a local folder, and the catalog a SQLite file")
		}
		n, err := node.Start(command.Context(), config)
		if err != nil {
			return err
		}
		err = do(command.Context(), &session{app: a, client: n.Client(), file: args[0], workflow: w, rest: args[1:]})
		if closing := n.Close(); closing != nil {
			a.warn([]string{closing.Error()})
		}
		return err
	}
}

// takes checks a command's arguments against the names in its Use line. A name in brackets may repeat or be absent.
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

// suggestion returns a command on the same workflow and warehouse that can be pasted.
func (s *session) suggestion(command string, args ...string) string {
	words := append([]string{"reprise", command, s.file}, args...)
	if s.warehouse != "" {
		words = append(words, "--warehouse", s.warehouse)
	}
	if s.catalog != "" {
		words = append(words, "--catalog", s.catalog)
	}
	return shellescape.QuoteCommand(words)
}
