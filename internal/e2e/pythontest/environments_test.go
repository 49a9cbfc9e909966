//go:build unix

package pythontest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// newVenv makes an environment that sees the tests' pyarrow, and has a version of the package gadget. It returns the interpreter.
func (p *project) newVenv(name string, gadget int) string {
	p.Helper()
	const script = `import os, pyarrow, sys, venv; venv.create(sys.argv[1], symlinks=True); print(os.path.dirname(pyarrow.__path__[0]))`
	packages, err := exec.Command(testkit.Python(p), "-c", script, p.path(name)).Output()
	p.must(err)
	sites, err := filepath.Glob(p.path(name + "/lib/*/site-packages"))
	p.must(err)
	site, err := filepath.Rel(p.dir, sites[0])
	p.must(err)
	p.write(site+"/shared.pth", string(packages), site+"/gadget.py", fmt.Sprint("VERSION = ", gadget), site+"/gadget-1.dist-info/RECORD", "gadget.py,,\n",
		site+"/gadget-1.dist-info/METADATA", fmt.Sprintf("Name: gadget\nVersion: %d\n", gadget))
	return p.path(name + "/bin/python")
}

const gadgetFlow = `
	s: {type: python, file: f.py, function: source, returns: {n: int}}
	p: {type: python, input: s, file: f.py, mode: table, adds: {m: int}}
	kept: {type: filter, input: p, where: m > 0}`

const gadgetCode = `
	import gadget, subprocess
	def source():
		subprocess.run(["true"])
		return {"n": [gadget.VERSION]}
	def main(table):
		open("model", "w").write(str(gadget.VERSION))
		return {"m": [10 * gadget.VERSION]}`

func TestAnEnvironmentsPathDoesNotCount(t *testing.T) {
	p := newProject(t, gadgetFlow, "f.py", gadgetCode)
	path := os.Getenv("PATH")
	activate := func(python string) {
		t.Setenv("REPRISE_PYTHON", python)
		t.Setenv("VIRTUAL_ENV", filepath.Dir(filepath.Dir(python)))
		t.Setenv("PATH", filepath.Dir(python)+":"+path)
	}
	activate(p.newVenv("../mine", 1))
	p.run()
	activate(p.newVenv("../theirs", 1))
	p.wantNothingRun()
	activate(p.newVenv("../newer", 2))
	p.wantIn(p.reasons()["s"], "changed")
	p.wantIn(p.reason(), "it is below s")

	p.must(os.RemoveAll(p.path("../mine")))
	activate(p.newVenv(".venv", 1))
	p.wantNothingRun()
	p.write(".venv/pyvenv.cfg", strings.Replace(p.read(".venv/pyvenv.cfg"), "packages = false", "packages = true", 1))
	p.wantIn(p.reasons()["s"], "changed")
	p.wantIn(p.reason(), "it is below s")
}

func TestEnvironmentsKeepTheirResultsSideBySide(t *testing.T) {
	t.Parallel()
	p := newProject(t, gadgetFlow, "f.py", gadgetCode)
	pythons := []string{p.newVenv("../one", 1), p.newVenv("../two", 2)}
	use := func(i int) {
		p.python = pythons[i]
		p.edit(gadgetFlow)
	}
	use(0)
	p.run()
	use(1)
	p.wantIn(p.run().Steps[0].Reason, "package gadget changed from 1 to 2")
	for _, i := range []int{0, 1, 0} {
		use(i)
		p.wantNothingRun()
		p.wantRows("kept", fmt.Sprintf("n,m %d,%[1]d0", i+1))
		p.wantIn(p.read("model"), fmt.Sprint(i+1))
	}
	wantSaved := func(all, usable int) {
		t.Helper()
		saved, err := p.node.Client().Saved(t.Context(), p.flow)
		p.must(err)
		for _, result := range saved {
			if all--; result.Usable {
				usable--
			}
		}
		if all != 0 || usable != 0 {
			t.Errorf("the warehouse holds %+v", saved)
		}
	}
	wantSaved(6, 3)
	p.options.Force = []string{"s"}
	p.run()
	wantSaved(3, 3)
}

func TestAKeyKeepsTheEightEnvironmentsUsedLast(t *testing.T) {
	p := newProject(t, "p: {type: python, file: f.py, returns: {n: text}}", "n", "a", "f.py", `
		import os
		def main(): return {"n": [open("n").read() + os.environ["REGION"]]}`)
	in := func(region int) *project {
		t.Setenv("REGION", fmt.Sprint(region))
		return p
	}
	for region := range 8 {
		in(region).run()
	}
	in(0).wantNothingRun()
	p.wantRows("p", "n a0")
	in(8).run()
	p.wantIn(in(1).reason(), "REGION changed")

	p.write("n", "b")
	in(2).run() // which replaces that environment's own result, and no other
	p.write("n", "a")
	p.wantIn(p.reason(), "changed")
	for _, region := range []int{0, 3, 4, 5, 6, 7, 8} {
		in(region).wantNothingRun()
		p.wantRows("p", fmt.Sprint("n a", region))
	}
}
