//go:build unix

package pythontest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/reprise-flow/reprise/cli"
	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/observe/trace"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/workflow"
)

// asProgram is the variable that makes the test binary the reprise program, so that a run can be killed.
const asProgram = "PYTHONTEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main())
	}
	goleak.VerifyTestMain(m)
}

// project is a folder with a workflow, its files and its warehouse, and a node on it.
type project struct {
	*testing.T
	dir     string
	node    *node.Node
	flow    *workflow.Workflow
	options client.Options
	// python, unless it is "", is given to each Python operator as its interpreter.
	python string
}

// way is how a test's Python is watched.
type way struct {
	*testing.T
	traced bool
}

// bothWays runs a test with system calls traced, and without.
func bothWays(t *testing.T, test func(w way)) {
	t.Parallel()
	t.Run("traced", func(t *testing.T) {
		needTracing(t)
		t.Parallel()
		test(way{t, true})
	})
	t.Run("untraced", func(t *testing.T) {
		t.Parallel()
		test(way{t, false})
	})
}

func needTracing(t *testing.T) {
	t.Helper()
	if trace.NewFilter() == nil {
		testkit.Lacks(t, "a system on which system calls can be traced")
	}
}

// newProject is the function of that name. To go untraced, its launcher withholds the tracer's socket.
func (w way) newProject(operators string, files ...string) *project {
	w.Helper()
	p := newProject(w.T, operators, files...)
	if !w.traced {
		p.python = p.path("../launcher")
		p.write("../launcher", fmt.Sprintf("#!/bin/sh\nexec %s \"$@\" 3<&-\n", testkit.Python(w)))
		p.edit(operators)
	}
	return p
}

// newProject writes a workflow's operators, and then files: a name and its content in turn.
func newProject(t *testing.T, operators string, files ...string) *project {
	t.Helper()
	testkit.Python(t)
	p := &project{T: t, dir: filepath.Join(t.TempDir(), "project"), options: client.Options{Workers: 1}}
	p.write(files...)
	p.edit(operators)
	p.start()
	return p
}

func (p *project) start() {
	n, err := node.Start(p.Context(), node.Config{Warehouse: p.path("results")})
	p.must(err)
	p.node = n
	p.Cleanup(func() { p.must(n.Close()) })
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

// dedent takes off the tabs that the first line has, and makes four spaces of each other one.
func dedent(text string) string {
	body, indented := strings.CutPrefix(text, "\n")
	if !indented {
		return text
	}
	margin := "\n" + body[:len(body)-len(strings.TrimLeft(body, "\t"))]
	return strings.ReplaceAll(strings.ReplaceAll(text, margin, "\n")[1:], "\t", "    ") + "\n"
}

func (p *project) write(files ...string) {
	p.Helper()
	for i := 0; i < len(files); i += 2 {
		p.must(os.MkdirAll(filepath.Dir(p.path(files[i])), 0o777))
		// A script cannot be run while a process that another test is forking still has it open for writing.
		syscall.ForkLock.RLock()
		err := os.WriteFile(p.path(files[i]), []byte(dedent(files[i+1])), 0o777)
		syscall.ForkLock.RUnlock()
		p.must(err)
	}
}

func (p *project) read(name string) string {
	content, _ := os.ReadFile(p.path(name)) // a log may not have been begun
	return string(content)
}

// edit writes the workflow, whose operators begin in line 2. Its params may stand among them.
func (p *project) edit(operators string) {
	p.Helper()
	if p.python != "" {
		operators = strings.ReplaceAll(operators, "type: python,", "type: python, python: "+p.python+",")
	}
	text := "operators:\n  " + strings.ReplaceAll(dedent(operators), "\n", "\n  ")
	p.write("flow.yaml", strings.Replace(text, "\n  params:", "\nparams:", 1))
	var err error
	p.flow, err = workflow.Load(p.path("flow.yaml"))
	p.must(err)
}

func (p *project) try() (*client.Report, error) {
	return p.node.Client().Run(p.Context(), p.flow, p.options)
}

func (p *project) run() *client.Report {
	p.Helper()
	report, err := p.try()
	p.must(err)
	return report
}

func (p *project) wantFailure(parts ...string) string {
	p.Helper()
	_, err := p.try()
	if err == nil {
		p.Fatalf("the run completed, want a failure with %q", parts)
	}
	p.wantIn(err.Error(), parts...)
	return err.Error()
}

func (p *project) wantIn(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%q lacks %q", text, part)
		}
	}
}

// rows returns a port's result in the latest run as CSV, with spaces between the lines.
func (p *project) rows(port string) string {
	p.Helper()
	result, err := p.node.Client().Result(p.Context(), p.flow, "", port)
	p.must(err)
	defer result.Release()
	format, err := display.FormatNamed("csv")
	p.must(err)
	var text strings.Builder
	p.must(format.Write(&text, result, math.MaxInt64))
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", " ")
}

func (p *project) wantRows(port, want string) {
	p.Helper()
	if got := p.rows(port); got != want {
		p.Errorf("%s is %.2000q, want %.2000q", port, got, want)
	}
}

// reason returns why the step p would run now, or "" if it would not.
func (p *project) reason() string {
	p.Helper()
	plan, err := p.node.Client().Plan(p.Context(), p.flow, p.options)
	p.must(err)
	for _, step := range plan.Steps {
		if step.ID == "p" && step.Status == client.Retained {
			return step.Reason
		}
	}
	return ""
}

func (p *project) wantReused() {
	p.Helper()
	if reason := p.reason(); reason != "" {
		p.Errorf("p would run: %s", reason)
	}
}

func logOf(report *client.Report) string {
	var text strings.Builder
	for _, line := range report.Log {
		fmt.Fprintf(&text, "%s: %s\n", line.Step, line.Text)
	}
	return text.String()
}
