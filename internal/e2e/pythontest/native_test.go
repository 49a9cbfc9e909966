//go:build unix

package pythontest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// libc defines fetch(path) and store(path, text), which Python does not see open anything.
const libc = `
import ctypes
def stream(path, mode):
    libc = ctypes.CDLL(__import__("sys").platform == "darwin" and "libc.dylib" or "libc.so.6")
    libc.fopen.restype = ctypes.c_void_p
    return libc, ctypes.c_void_p(libc.fopen(path.encode(), mode))
def fetch(path):
    (libc, file), buffer = stream(path, b"r"), ctypes.create_string_buffer(100)
    if not file:
        return None
    libc.fread(buffer, 1, 99, file), libc.fclose(file)
    return buffer.value.decode()
def store(path, text):
    libc, file = stream(path, b"w")
    libc.fputs(text.encode(), file), libc.fclose(file)
`

func TestWhatPythonDoesNotOpenItselfIsObserved(t *testing.T) {
	for name, statements := range map[string]string{
		"a native library":        `import libc; libc.fetch(at("a"))`,
		"a native thread":         `import pyarrow.csv; pyarrow.csv.read_csv(at("a"))`,
		"pyarrow's file system":   `import pyarrow.fs; pyarrow.fs.LocalFileSystem().open_input_stream(at("a")).read()`,
		"an open folder":          `os.open("a", os.O_RDONLY, dir_fd=os.open("d", os.O_RDONLY))`,
		"a program's own choice":  `os.system("cd d && cat $(echo b | tr b a) >/dev/null")`,
		"a script that reads":     `import subprocess; subprocess.run(["./tool"], check=True)`,
		"a size that scandir got": `os.system("true"); [entry.stat().st_size for entry in os.scandir("d")]`,
		"a sub-interpreter": `
			try:
				import _interpreters as inner
			except ImportError:
				import _xxsubinterpreters as inner
			one = inner.create()
			inner.run_string(one, "open('d/a').close()")
			inner.destroy(one)`,
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(w way) {
				p := w.newReader(statements, "libc.py", libc[1:], "d/a", "a\n1\n", "tool", "#!/bin/sh\ncat d/a >/dev/null", "unread", "")
				p.wantNoticed("d/a")
				p.write("unread", "other")
				if w.traced {
					p.wantReused()
				} else if name != "a native thread" {
					p.wantIn(p.reason(), "file unread changed")
				}
			})
		})
	}
}

func TestGlobsOfOtherProgramsAreObserved(t *testing.T) {
	bothWays(t, func(w way) {
		p := w.newReader(`os.system("cat ../beside/*.csv d/.h* >/dev/null")`, "../beside/a.csv", "", "d/.hidden", "")
		for _, name := range []string{"../beside/a.csv", "../beside/b.csv", "d/.hidden", "d/.here"} {
			undo := p.change(name, "other")
			if p.reason() == "" {
				w.Errorf("a change to %s is not noticed", name)
			}
			undo()
			p.wantReused()
		}
	})
}

func TestAFolderThatIsEnteredByALinkFollowsIt(t *testing.T) {
	bothWays(t, func(w way) {
		p := w.newProject(`p: {type: python, code: "import os\ndef main(): return {'n': [int(os.popen('cd current && cat n').read())]}", returns: {n: int}}`,
			"v1/n", "1", "v2/n", "2")
		for _, version := range []string{"1", "2"} {
			p.must(os.RemoveAll(p.path("current")))
			p.must(os.Symlink("v"+version, p.path("current")))
			p.run()
			p.wantRows("p", "n "+version)
		}
	})
}

func TestOnlyTheFunctionThatReadAFileRunsAgain(t *testing.T) {
	bothWays(t, func(w way) {
		p := w.newProject(`
			p: {type: python, file: f.py, function: plain, returns: {n: int}}
			q: {type: python, file: f.py, function: query, returns: {n: int}}`, "a.db", "", "f.py", `
			import sqlite3
			def plain(): return {"n": [1]}
			def query(): return {"n": sqlite3.connect("a.db").execute("pragma user_version").fetchone()}`)
		p.run()
		if out, err := exec.Command(testkit.Python(w), "-c", "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('pragma user_version = 7')", p.path("a.db")).CombinedOutput(); err != nil {
			w.Fatalf("%v: %s", err, out)
		}
		p.wantReused()
		p.run()
		p.wantRows("q", "n 7")
	})
}

func TestTheSystemsNoiseIsNoInput(t *testing.T) {
	needTracing(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	const flow = `
		p: {type: python, file: f.py, returns: {n: int}}
		kept: {type: filter, input: p, where: n > 0}
		out: {type: write_csv, input: kept, path: out.csv}`
	p := newProject(t, flow, "f.py", `
		import importlib.metadata, multiprocessing, os, socket, ssl, subprocess, tempfile, pandas
		def main():
			list(importlib.metadata.entry_points())
			ssl.create_default_context(), socket.getaddrinfo("127.0.0.1", 80), open("/proc/self/stat").read()
			subprocess.run("cat /proc/uptime >$(mktemp) && ls -l /proc/uptime | sort >/dev/null", shell=True, check=True)
			with tempfile.TemporaryDirectory() as folder:
				subprocess.run(["cp", "/proc/uptime", folder], check=True)
			download = os.path.join(os.environ["XDG_CACHE_HOME"], "model")
			if not os.path.exists(download):
				open(download, "w").write("weights")
			open(download).read()
			with multiprocessing.get_context("forkserver").Pool(1) as pool:
				return {"n": [pool.apply(abs, [1])]}`)
	p.run()
	p.write("new.txt", "")
	p.edit(strings.Replace(flow, "n > 0", "n > 1", 1))
	p.wantReused()
	p.must(os.RemoveAll(os.Getenv("XDG_CACHE_HOME")))
	p.wantReused()
}

func TestUntracedCodeDoesNotDependOnTheWorkflowItself(t *testing.T) {
	t.Setenv("REPRISE_TRACE", "off")
	const flow = `
		p: {type: python, code: "import os\ndef main(): open('log', 'a').write('call'); return {'n': [os.system('true')]}", returns: {n: int}}
		kept: {type: filter, input: p, where: n > 0}
		out: {type: write_csv, input: kept, path: reports/out.csv}`
	p := newProject(t, flow, ".git/HEAD", "", "env/pyvenv.cfg", "")
	p.run()
	p.edit(strings.Replace(flow, "n > 0", "n >= 0", 1))
	p.write(".git/HEAD", "other", "env/more", "")
	p.run()
	p.wantReused()
	if p.read("log") != "call" {
		t.Errorf("the calls are %q", p.read("log"))
	}
	p.write("reports/other.csv", "")
	p.wantIn(p.reason(), "the list of files in reports changed")
}

func TestAProgramDependsOnTheEnvironmentThatItGets(t *testing.T) {
	t.Setenv("REGION", "north")
	p := newReader(t, `os.system("test $REGION")`)
	t.Setenv("REGION", "south")
	p.wantIn(p.reason(), "environment variable REGION changed")
}

func TestPoolsFindTheOperatorsCode(t *testing.T) {
	const code = `
		import multiprocessing, token
		def triple(n): return token.FACTOR * n
		def main():
			for method in "fork", "spawn", "forkserver":
				with multiprocessing.get_context(method).Pool(1) as pool:
					yield {"n": pool.apply_async(triple, [2]).get(60)}`
	bothWays(t, func(w way) {
		p := w.newProject(fmt.Sprintf(`
			p: {type: python, code: %q, returns: {n: int}}
			q: {type: python, file: queue.py, returns: {n: int}}`, dedent(code)), "queue.py", code, "token.py", "FACTOR = 3")
		p.run()
		p.wantRows("p", "n 6 6 6")
		p.wantRows("q", "n 6 6 6")
	})
}

func TestADaemonStillOpensFilesAfterTheRun(t *testing.T) {
	needTracing(t)
	t.Parallel()
	p := newProject(t, "p: {type: python, file: f.py, returns: {n: int}}", "f.py", `
		import os, subprocess
		def main():
			os.mkfifo("../go"), os.mkfifo("../done")
			quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
			subprocess.Popen("read line <../go; cat f.py >../done", shell=True, start_new_session=True, **quiet)
			return {"n": [1]}`)
	p.run()
	copied := make(chan string)
	go func() {
		_ = os.WriteFile(p.path("../go"), []byte("\n"), 0o666) // if this fails, nothing is copied
		copied <- p.read("../done")
	}()
	select {
	case text := <-copied:
		p.wantIn(text, "start_new_session")
	case <-time.After(time.Minute):
		t.Fatal("the daemon opened no file")
	}
}
