package watch_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/watch"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/operator"
	"github.com/reprise-flow/reprise/operator/builtin"
	"github.com/reprise-flow/reprise/workflow"
)

// diary has a line for each call but Progress.
type diary chan string

func (d diary) Loaded(*workflow.Workflow, client.Options) { d <- "loaded" }
func (d diary) Refused(error)                             { d <- "refused" }
func (d diary) Progress(*client.Report)                   {}
func (d diary) Ended(_ *workflow.Workflow, r *client.Report, _ error, superseded bool) {
	d <- fmt.Sprint(r.State, " ", superseded)
}

func TestOnlyAnEditThatMattersCancelsALiveRun(t *testing.T) {
	const flow = "operators: {n: {type: range, count: 3}, slow: {type: throttle, input: n, rows_per_second: 0.001}}\n"
	file, lines := filepath.Join(t.TempDir(), "f.yaml"), make(diary, 10)
	save := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(wants ...string) {
		t.Helper()
		for _, want := range wants {
			if got := <-lines; got != want {
				t.Fatalf("%s, want %s", got, want)
			}
		}
	}
	n, err := node.Start(t.Context(), node.Config{Dir: filepath.Dir(file)})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	defer func() { cancel(); <-ended }()

	save(flow)
	go func() {
		defer close(ended)
		watch.Watch{Client: n.Client(), Registry: operator.NewRegistry(builtin.Definitions()...), File: file, Observer: lines}.Run(ctx)
	}()
	expect("loaded")
	save("# a comment\n" + flow)
	expect("loaded")
	save(strings.Replace(flow, "input: n", "input: nothing", 1))
	expect("loaded", "refused")
	save(strings.Replace(flow, "0.001", "1e6", 1))
	expect("loaded", "cancelled true", "completed false")
}
