//go:build unix

package pythontest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// newHandover returns a project in which train runs some statements with a text k, and p then reads a file.
func (w way) newHandover(statements, file string) *project {
	w.Helper()
	code := "import os, shutil, subprocess\ndef train(k):\n    open('calls', 'a').write('t')\n    " +
		strings.ReplaceAll(dedent(statements), "\n", "\n    ") + "\n    return [{'k': k}]\n" +
		fmt.Sprintf("def score(row):\n    open('calls', 'a').write('s')\n    return {'used': open(%q).read()}\n", file)
	return w.newProject(`
		train: {type: python, file: f.py, function: train, args: {k: $k}, returns: {k: text}}
		p: {type: python, input: train, file: f.py, function: score, adds: {used: text}}
		params: {k: one}`, "f.py", code, "libc.py", libc[1:])
}

// runWith runs the handover, and checks its answer and the calls that it makes.
func (p *project) runWith(k, calls string) *client.Report {
	p.Helper()
	before := p.read("calls")
	p.options.Set = map[string]string{"k": k}
	report := p.run()
	p.wantRows("p", "k,used "+k+","+k)
	if made := strings.TrimPrefix(p.read("calls"), before); made != calls {
		p.Errorf("with %s the calls are %q, want %q: %+v", k, made, calls, report.Steps)
	}
	return report
}

func (p *project) wantFile(name, want string) {
	p.Helper()
	if got := p.read(name); got != want {
		p.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestFilesComeBackWithTheirResult(t *testing.T) {
	for name, c := range map[string]struct {
		statements, file string
		seenByPython     bool
	}{
		"plainly":              {`open("model", "w").write(k)`, "model", true},
		"outside the folder":   {`open("../model", "w").write(k)`, "../model", true},
		"in a new folder":      {`os.makedirs("out/deep", exist_ok=True); open("out/deep/model", "w").write(k)`, "out/deep/model", true},
		"in an emptied folder": {`shutil.rmtree("out", ignore_errors=True); os.mkdir("out"); open("out/model", "w").write(k)`, "out/model", true},
		"by renaming":          {`open("draft", "w").write(k); os.replace("draft", "model")`, "model", true},
		"by copying":           {`open("draft", "w").write(k); shutil.copy("draft", "model"); os.remove("draft")`, "model", true},
		"behind a link":        {`open(k, "w").write(k); os.symlink(k, "new"); os.replace("new", "model")`, "model", true},
		"natively":             {`import libc; libc.store("model", k)`, "model", false},
		"by programs":          {`subprocess.run(f"printf {k} >draft && cp draft copy && mv copy model", shell=True, check=True)`, "model", false},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(w way) {
				p := w.newHandover(c.statements, c.file)
				p.runWith("one", "ts")
				p.runWith("two", "ts")
				if !w.traced && !c.seenByPython {
					p.runWith("one", "t") // it gives the rows and the file that p has had
					return
				}
				report := p.runWith("one", "")
				p.wantIn(report.Steps[0].Reason, "restored")
				p.wantFile(c.file, "one")
				p.must(os.Remove(p.path(c.file)))
				if report = p.runWith("two", ""); report.WorkersStarted != 0 {
					w.Errorf("%d workers started", report.WorkersStarted)
				}
				p.wantFile(c.file, "two")
				_, err := p.node.Client().Evict(w.Context(), p.flow, "p")
				p.must(err)
				p.runWith("one", "s")
			})
		})
	}
}

func TestPlanningRestoresNothing(t *testing.T) {
	t.Parallel()
	p := way{t, true}.newHandover(`open("model", "w").write(k); os.chmod("model", 0o700)`, "model")
	p.runWith("one", "ts")
	p.must(os.Remove(p.path("model")))
	p.wantReused()
	p.wantFile("model", "")
	p.runWith("one", "")
	if info, err := os.Stat(p.path("model")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the file is %v: %v", info, err)
	}
}

func TestAFileWithoutASoundCopyIsMadeAgain(t *testing.T) {
	t.Parallel()
	p := way{t, true}.newHandover(`open("model", "w").write(k)`, "model")
	damage := func() {
		packs, _ := filepath.Glob(p.path("results/*/*/*/written-*"))
		if len(packs) != 1 {
			t.Fatalf("the packs are %v", packs)
		}
		p.must(os.WriteFile(packs[0], []byte("two"), 0o600))
	}
	p.runWith("one", "ts")
	damage()
	p.write("model", "edited")
	p.wantIn(strings.Join(p.runWith("one", "t").Warnings, "\n"), "fails its checksum")

	damage()
	checked, err := p.node.Client().Verify(t.Context(), p.flow)
	p.must(err)
	p.wantIn(fmt.Sprintf("%+v", checked), "fails its checksum")
	p.runWith("one", "")
	p.write("model", "edited")
	p.wantIn(p.runWith("one", "t").Steps[0].Reason, "model, which it wrote, is not as it was left, and no copy is saved")
}

func TestWhatTheCodeWouldNotReplaceIsLeftAlone(t *testing.T) {
	needTracing(t)
	t.Parallel()
	p := way{t, true}.newHandover(`open("model", "w").write(k); os.system("test -f notes || echo none >notes")`, "model")
	p.runWith("one", "ts")
	p.write("notes", "mine", "calls", "")
	p.wantIn(p.runWith("one", "t").Steps[0].Reason, "notes")
	p.wantFile("notes", "mine")
	p.runWith("one", "")
	p.wantFile("calls", "t")
}

func TestAnOwnCacheIsNotRolledBack(t *testing.T) {
	bothWays(t, func(w way) {
		p := w.newHandover(`
			known = set(open("cache").read().split()) if os.path.exists("cache") else set()
			open("cache", "w").write(" ".join(sorted(known | {k})))
			open("model", "w").write(k)`, "model")
		p.runWith("one", "ts")
		p.runWith("two", "ts")
		p.runWith("one", "t")
		p.runWith("one", "")
		p.wantFile("cache", "one two")
	})
}

func TestWhatAStepBelowAppendsIsNotLost(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		head: {type: python, file: f.py, function: head, returns: {n: int}}
		p: {type: python, input: head, mode: table, file: f.py, function: body}`, "f.py", `
		def head(): return {"n": [open("report", "w").write("head ")]}
		def body(table): return open("report", "a").write("body") and table`)
	for _, edit := range []bool{false, false, true} {
		if edit {
			p.write("report", "edited")
		}
		p.run()
		p.wantFile("report", "head body")
		p.wantReused()
	}
}
