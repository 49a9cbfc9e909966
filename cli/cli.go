package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/operator"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// stopWait is how long an interrupted command may take to stop in good order.
const stopWait = 5 * time.Second

// Main runs the command line of this process, with any operator types of the caller's beside the built-in ones, and
// returns its exit code. The first interrupt cancels the command, and a second ends the process at once.
func Main(operators ...operator.Definition) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	code := make(chan int, 1)
	a := &app{stdout: os.Stdout, stderr: os.Stderr, ownsProcess: true, extraStopWait: new(atomic.Int64)}
	go func() { code <- a.execute(ctx, os.Args[1:], operators) }()
	select {
	case c := <-code:
		return c
	case <-ctx.Done():
	}
	select {
	case c := <-code:
		return c
	case <-time.After(stopWait + time.Duration(a.extraStopWait.Load())):
		// A call to storage that hangs cannot be interrupted. Exiting is safe, since a result is always either complete
		// or absent.
		fmt.Fprintln(os.Stderr, "Interrupted, without waiting any longer for storage or the cluster to answer.")
		return exitInterrupted
	}
}

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, operators ...operator.Definition) int {
	return (&app{stdout: stdout, stderr: stderr}).execute(ctx, args, operators)
}

func (a *app) execute(ctx context.Context, args []string, operators []operator.Definition) int {
	a.asked = time.Now()
	var err error
	if a.registry, err = operator.NewRegistry(operators...); err != nil {
		return a.fail(err)
	}
	root := a.root()
	root.SetArgs(shieldComments(args))
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !a.began {
		a.complain("error: ", err.Error())
		fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
	if ctx.Err() != nil {
		fmt.Fprintln(a.stderr, "Interrupted. Results that had finished are kept.")
		return exitInterrupted
	}
	return a.fail(err)
}

// app holds what all commands share.
type app struct {
	stdout, stderr      io.Writer
	json                bool
	warehouse, catalog  string
	cluster, secretFile string
	memory              size
	registry            *operator.Registry
	// asked is when the user began to wait: the start of the command or, in a watch, the last change.
	asked time.Time
	// ownsProcess says that the command is the whole process, and so may tune Go's garbage collector.
	ownsProcess bool
	// extraStopWait is how much longer than stopWait the command may take to stop, in nanoseconds. It is set with ownsProcess.
	extraStopWait *atomic.Int64
	// began says that the arguments were accepted, so a later error is no usage error. printed says that a JSON
	// document has been written, so an error must not add a second.
	began, printed bool
	// watches says that the command runs a workflow again after each change.
	watches bool
	// onReport, if it is set, is given each report of a run that the command follows.
	onReport func(*client.Report)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "reprise", Short: "Run a data workflow, edit it, and run only what changed",
		Example: "  reprise run sales.yaml\n  reprise ui sales.yaml",
		Version: version(), SilenceUsage: true, SilenceErrors: true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("reprise {{.Version}}\n")
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.StringVar(&a.warehouse, "warehouse", "", "`folder` or s3:// prefix for saved results (default $REPRISE_WAREHOUSE, else .reprise beside FILE)")
	flags.StringVar(&a.catalog, "catalog", "", "SQLite `file` or postgres:// URL that lists them (default $REPRISE_CATALOG, else one in the warehouse)")
	flags.StringVar(&a.cluster, "cluster", "", "use the node at `HOST:PORT` (default $REPRISE_CLUSTER, else run in this process)")
	flags.StringVar(&a.secretFile, "secret-file", "", "`file` with the cluster's secret (default $REPRISE_SECRET, $REPRISE_SECRET_FILE, else in the config folder)")
	root.AddCommand(
		a.runCommand(), a.sqlCommand(), a.uiCommand(), a.planCommand(), a.showCommand(), a.cacheCommand(), a.runsCommand(), a.statusCommand(), a.waitCommand(),
		a.pauseCommand(), a.resumeCommand(), a.updateCommand(), a.cancelCommand(),
		a.nodeCommand(), a.nodesCommand(), a.readyCommand(), a.certificateCommand(), a.operatorsCommand(), a.schemaCommand(),
		a.driveCommand(), a.versionCommand(),
	)
	a.complete(root)
	addStockCommands(root)
	return root
}

// asFailure gives any error a kind.
func asFailure(err error) *client.Error {
	return cmp.Or(client.AsError(err), &client.Error{Kind: client.RunFailed, Message: err.Error()})
}

func (a *app) fail(err error) int {
	failure := asFailure(err)
	if a.json && !a.printed {
		_ = a.printJSON(map[string]*client.Error{"error": failure})
	}
	if len(failure.Problems) > 0 {
		a.complain("", failure.Message)
	} else {
		a.complain("error: ", failure.Message)
	}
	if failure.Kind == client.Invalid {
		return exitUsage
	}
	return exitFailed
}

// complain writes a message, which may hold users' text, to standard error.
func (a *app) complain(prefix, message string) {
	for line := range strings.Lines(prefix + message) {
		fmt.Fprintln(a.stderr, display.Safe(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.complain("warning: ", warning)
	}
}

func (a *app) printJSON(document any) error {
	a.printed = true
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func usagef(format string, args ...any) error {
	return &client.Error{Kind: client.Invalid, Message: fmt.Sprintf(format, args...)}
}
