//go:build unix

package pythontest

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/node"
)

// gadget is an installed package. It reads a file and a variable as it loads, and then logs its process in a cache.
const gadget = `
	import os
	VALUE = open("setting.txt").read() + os.environ.get("FLAVOUR", "")
	used = []
	print("gadget loaded")
	with open("../.cache/loaded", "a") as log: print(os.getpid(), file=log)`

// warm is a project on a node that keeps spares. Its step p gives its process and a value.
type warm struct{ *project }

func newWarm(w way) warm {
	p := warm{&project{T: w.T, dir: w.TempDir() + "/project"}}
	p.options.Workers = 1
	p.python = p.path("../launcher")
	withheld := map[bool]string{false: "3<&-"}[w.traced]
	p.write("../launcher", fmt.Sprintf("#!/bin/sh\nPYTHONPATH=%s exec %s \"$@\" %s\n", p.path("../site-packages"), testkit.Python(w), withheld),
		"../.cache/loaded", "", "setting.txt", "a", "../site-packages/gadget-1.dist-info/RECORD", "gadget.py,,\n",
		"../site-packages/gadget-1.dist-info/METADATA", "Name: gadget\nVersion: 1\n")
	p.install(gadget)
	p.edit(`
		n: {type: range, count: 1}
		p: {type: python, input: n, inputs: {t: n}, file: f.py, returns: {pid: int, value: text}, remember: true}`)
	var err error
	p.node, err = node.Start(p.Context(), node.Config{Warehouse: p.path("results"), KeepWarm: true})
	p.must(err)
	p.Cleanup(func() { p.must(p.node.Close()) })
	return p
}

// install writes the package as if that had been done long ago.
func (p warm) install(code string) {
	p.write("../site-packages/gadget.py", code)
	p.must(os.Chtimes(p.path("../site-packages/gadget.py"), time.Time{}, time.Now().Add(-time.Hour)))
}

func (p warm) loaded() []string { return strings.Fields(p.read("../.cache/loaded")) }

// runWith runs some code, checks its value, and returns its process and then the spare that follows it.
func (p warm) runWith(head, expression, want string) (process, spare string) {
	p.Helper()
	p.write("f.py", "import os\n"+head+"\ndef main(row, t): return {'pid': os.getpid(), 'value': "+expression+"}")
	if log := logOf(p.run()); strings.Count(log, "gadget loaded") != 1 {
		p.Errorf("the run printed %q", log)
	}
	process, value, _ := strings.Cut(strings.Fields(p.rows("p"))[1], ",")
	if value != want {
		p.Errorf("%s is %q, want %q", expression, value, want)
	}
	await(p.T, func() bool {
		all := p.loaded()
		spare = all[len(all)-1]
		return spare != process && slices.Contains(all, process)
	})
	return process, spare
}

func TestAnEditRunsInASpareThatKeepsNothingOfTheLastRun(t *testing.T) {
	bothWays(t, func(w way) {
		p := newWarm(w)
		p.write("helper.py", "import gadget\nWORD = 'x'")
		_, spare := p.runWith("import helper", "helper.gadget.used.append(1) or helper.WORD", "x")
		p.write("helper.py", "import gadget\nWORD = 'y'")
		process, spare2 := p.runWith("import helper, json", "helper.WORD + json.dumps(helper.gadget.used) + str(len(t))", "y[]1")
		if process != spare {
			p.Errorf("it ran in process %s, and not in the spare %s", process, spare)
		}

		// What the spare read counts for the result.
		p.wantReused()
		p.write("setting.txt", "b")
		p.wantIn(p.reason(), "setting.txt changed")
		p.write("setting.txt", "a", "../site-packages/gadget-1.dist-info/METADATA", "Name: gadget\nVersion: 2\n")
		p.wantIn(p.reason(), "package gadget changed from 1 to 2")

		p.must(p.node.Close())
		if id, _ := strconv.Atoi(spare2); syscall.Kill(id, 0) == nil {
			p.Error("a spare has outlived its node")
		}
	})
}

func TestASpareThatWouldDifferIsNotUsed(t *testing.T) {
	bothWays(t, func(w way) {
		p := newWarm(w)
		p.runWith("import gadget", "gadget.VALUE", "a")
		p.write("setting.txt", "b")
		p.runWith("import gadget", "gadget.VALUE", "b")

		p.write("../site-packages/gadget-1.dist-info/METADATA", "Name: gadget\nVersion: 2\n")
		p.install(strings.Replace(gadget, "VALUE = ", "VALUE = 'new' + ", 1))
		p.runWith("import gadget", "gadget.VALUE", "newb")

		p.write("../site-packages/gadget.py", strings.Replace(gadget, "VALUE = ", "VALUE = 'by_hand' + ", 1))
		_, spare := p.runWith("import gadget", "gadget.VALUE + '!'", "by_handb!")

		id, _ := strconv.Atoi(spare)
		p.must(syscall.Kill(id, syscall.SIGKILL))
		await(p.T, func() bool { return syscall.Kill(id, 0) != nil })
		p.runWith("import gadget", "gadget.VALUE + '?'", "by_handb?")

		p.write("f.py", "import os\nos.environ['FLAVOUR'] = '+'\nimport gadget\ndef main(row, t): return {'pid': 0, 'value': gadget.VALUE}")
		p.run()
		p.wantRows("p", "pid,value 0,by_handb+")
	})
}
