//go:build unix

package packagetest

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/cli"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// asProgram makes the test binary act as the command.
const asProgram = "REPRISE_TEST_AS_PROGRAM"

// deadline bounds each script, and so every wait in it.
const deadline = 2 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

func TestResults(t *testing.T)     { runScript(t, "results.py") }
func TestParameters(t *testing.T)  { runScript(t, "parameters.py") }
func TestErrors(t *testing.T)      { runScript(t, "errors.py") }
func TestInterpreter(t *testing.T) { runScript(t, "interpreter.py") }
func TestInterrupts(t *testing.T)  { runScript(t, "interrupts.py") }
func TestCluster(t *testing.T)     { runScript(t, "cluster.py") }
func TestFrames(t *testing.T)      { runScript(t, "frames.py", "polars") }
func TestNotebook(t *testing.T)    { runScript(t, "notebook.py", "ipykernel") }

// runScript runs a script of testdata in an empty folder. It needs some modules beside pyarrow and pandas.
func runScript(t *testing.T, script string, modules ...string) {
	t.Parallel()
	python := testkit.Python(t)
	for _, module := range modules {
		if exec.CommandContext(t.Context(), python, "-c", "import importlib.util as u, sys; assert u.find_spec(sys.argv[1])", module).Run() != nil {
			testkit.Lacks(t, "Python with "+module)
		}
	}
	sources := filepath.Join(testkit.Root(t), "python")
	scripts := filepath.Join(testkit.Root(t), "internal", "e2e", "packagetest", "testdata")
	dependOn(t, sources, scripts)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	defer cancel()
	command := exec.CommandContext(ctx, python, filepath.Join(scripts, script))
	command.Dir = t.TempDir()
	command.WaitDelay = time.Second
	command.Env = append(os.Environ(), asProgram+"=1", "REPRISE_PROGRAM="+self, "PYTHONPATH="+sources, "PYTHONDONTWRITEBYTECODE=1", "PYTHONOPTIMIZE=",
		"REPRISE_PYTHON=", "REPRISE_WAREHOUSE=", "REPRISE_CATALOG=", "REPRISE_CLUSTER=")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// dependOn looks at each file in some folders, so that Go's test cache notices when one changes.
func dependOn(t *testing.T, folders ...string) {
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
