//go:build unix

package pythontest

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
)

// counter is a web server, on loopback and on a Unix socket, that answers each request with the next number.
type counter struct {
	*httptest.Server
	socket string
}

func newCounter(t *testing.T) counter {
	var count atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, count.Add(1)) }))
	t.Cleanup(server.Close)
	folder, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	c := counter{server, filepath.Join(folder, "s")}
	listener, err := net.Listen("unix", c.socket)
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Config.Serve(listener) }()
	t.Cleanup(func() {
		listener.Close()
		os.RemoveAll(folder)
	})
	return c
}

// fill puts the server's addresses into code.
func (c counter) fill(code string) string {
	return strings.NewReplacer("URL", c.URL, "PORT", fmt.Sprint(c.Listener.Addr().(*net.TCPAddr).Port), "SOCKET", c.socket).Replace(code)
}

// nativeClient asks the server as a database driver in C would, without Python's sockets.
const nativeClient = `
import ctypes, os, struct, sys
def ask(port):
    libc = ctypes.CDLL(None)
    family = b"\x10\x02" if sys.platform == "darwin" else struct.pack("H", 2)
    libc.connect(descriptor := libc.socket(2, 1, 0), family + struct.pack("!H4B8x", port, 127, 0, 0, 1), 16)
    with open(descriptor, "r+b", 0) as stream:
        stream.write(b"GET / HTTP/1.0\r\n\r\n")
        return stream.readall().split()[-1]`

func TestASourceThatUsesTheNetworkRunsEachTime(t *testing.T) {
	for name, statements := range map[string]string{
		"urllib": `import urllib.request; n = urllib.request.urlopen("URL").read()`,
		"a Unix socket": `
			import socket
			s = socket.socket(socket.AF_UNIX); s.connect("SOCKET"); s.sendall(b"GET / HTTP/1.0\r\n\r\n")
			n = s.makefile().read().split()[-1]`,
		"a driver in C": `import psycopg2; n = psycopg2.ask(PORT)`,
		"a program": `
			import subprocess, sys
			n = subprocess.check_output([sys.executable, "-Sc", "import os, sys, psycopg2; os.write(1, psycopg2.ask(int(sys.argv[1].split(':')[2])))", "URL"])`,
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(w way) {
				p := w.newProject("p: {type: python, file: f.py, returns: {n: int}}\nq: {type: derive, input: p, columns: {m: n * 10}}",
					"psycopg2.py", nativeClient, "f.py", newCounter(w.T).fill(dedent(statements))+"\ndef main(): return {'n': [int(n)]}")
				p.run()
				p.wantIn(p.reason(), "it uses the network")
				p.run()
				p.wantRows("q", "n,m 2,20")
			})
		})
	}
}

func TestASourceThatIsCalledFromOutsideRunsEachTime(t *testing.T) {
	t.Parallel()
	p := newProject(t, "p: {type: python, file: f.py, returns: {n: int}}", "f.py", `
		import os, socket
		def main():
			server = socket.create_server(("127.0.0.1", 0))
			with open("../port", "a") as file: print(server.getsockname()[1], file=file)
			return {"n": [int(server.accept()[0].recv(1))]}`)
	sent := make(chan error)
	go func() {
		for !strings.HasSuffix(p.read("../port"), "\n") && t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(p.read("../port")))
		if err == nil {
			_, err = connection.Write([]byte("7"))
			connection.Close()
		}
		sent <- err
	}()
	p.run()
	p.must(<-sent)
	p.wantIn(p.reason(), "it uses the network")
}

func TestWhatLibrariesDoForThemselvesIsNotLive(t *testing.T) {
	bothWays(t, func(w way) {
		p := w.newReader(`
			"""Unlike now() and current_date, this asks nothing."""
			import asyncio, getpass, gzip, logging, multiprocessing, pickle, site, time, urllib.request
			import pandas
			site.addsitedir("site-packages")
			import chatty
			chatty.work()
			logging.basicConfig(format="%(asctime)s"), logging.error("dated")
			asyncio.run(asyncio.sleep(0)), getpass.getuser(), gzip.compress(b"")
			time.perf_counter(), time.monotonic(), time.strftime("%Y", time.gmtime(0))
			pandas.to_datetime(["5 Jan 2024"]), pandas.Timestamp("2024-01-05 10:00")
			assert pickle.loads(pickle.dumps(time.time)) is time.time
			with multiprocessing.get_context("fork").Manager() as manager:
				manager.dict()`,
			"site-packages/chatty.py", "import datetime as d, time\nYEAR = d.date.today(), d.datetime.now()\ndef work(): time.time(), d.datetime.now()",
			"site-packages/chatty-1.dist-info/RECORD", "chatty.py,,\n", "site-packages/chatty-1.dist-info/METADATA", "Name: chatty\nVersion: 1\n")
		p.turnBack(9 * 24 * time.Hour)
		p.wantReused()
	})
}

// turnBack makes the saved executions and the remembered calls older.
func (p *project) turnBack(by time.Duration) {
	age := func(observations []*pb.Observation) {
		for _, o := range observations {
			if slices.Contains([]observe.Kind{observe.Start, observe.Clock, observe.Date}, observe.Kind(o.Kind)) {
				instant, err := time.Parse(time.RFC3339, o.Value)
				p.must(err)
				o.Value = instant.Add(-by).Format(time.RFC3339Nano)
			}
		}
	}
	p.rewriteExecutions(func(x *pb.Execution) { age(x.Observations) })
	journals, _ := filepath.Glob(p.path("results/*/*/*/calls-*"))
	for _, path := range journals {
		const checksumSize = 8
		var file pb.CallsFile
		stored, err := os.ReadFile(path)
		p.must(err)
		p.must(proto.Unmarshal(stored[:len(stored)-checksumSize], &file))
		for _, entry := range file.Entries {
			age(entry.Seen.GetObservations())
		}
		stored, err = proto.Marshal(&file)
		p.must(err)
		p.must(os.WriteFile(path, binary.LittleEndian.AppendUint64(stored, xxh3.Hash(stored)), 0o600))
	}
}

// reasons returns the reason of each step in a plan.
func (p *project) reasons() map[string]string {
	p.Helper()
	plan, err := p.node.Client().Plan(p.Context(), p.flow, p.options)
	p.must(err)
	reasons := map[string]string{}
	for _, step := range plan.Steps {
		reasons[step.ID] = step.Reason
	}
	return reasons
}

func TestTheClockHoldsForOneRunAndTheDateForItsDay(t *testing.T) {
	t.Parallel()
	clocks := []string{
		"time.time()", "datetime.datetime.now(datetime.timezone.utc)", "datetime.datetime.today()", "time.localtime()",
		"import pandas; pandas.Timestamp.now()", "import pandas; pandas.to_datetime('today')", "import os; os.system('date')",
	}
	dates := []string{
		"datetime.date.today()", "time.strftime('%Y-%m-%d')", "import numpy; numpy.datetime64('today')",
		"import sqlite3; sqlite3.connect(':memory:').execute('select current_date')",
	}
	var operators strings.Builder
	for i, question := range slices.Concat(clocks, dates) {
		fmt.Fprintf(&operators, "p%d: {type: python, returns: {n: int}, code: %q}\n", i, "import datetime, time\ndef main(): "+question+"; return []")
	}
	p := newProject(t, operators.String())
	day := time.Now().Format(time.DateOnly) + time.Now().UTC().Format(time.DateOnly)
	p.run()
	today := p.reasons()
	if day != time.Now().Format(time.DateOnly)+time.Now().UTC().Format(time.DateOnly) {
		t.Skip("midnight has passed during the test")
	}
	p.turnBack(25 * time.Hour)
	tomorrow := p.reasons()
	for i, question := range slices.Concat(clocks, dates) {
		want := [2]string{"saved result is reused", "it asks for the date, which has changed"}
		if i < len(clocks) {
			want = [2]string{"it reads the clock, so it runs every time", "it reads the clock, so it runs every time"}
		}
		if got := [2]string{today[fmt.Sprint("p", i)], tomorrow[fmt.Sprint("p", i)]}; got != want {
			t.Errorf("%s: got %q, want %q", question, got, want)
		}
	}
}

func TestAStepKeepsWhatTheNetworkAnsweredUntilItsRefresh(t *testing.T) {
	t.Parallel()
	const operators = "rows: {type: range, count: 1}\np: {type: python, input: rows, file: f.py, adds: {n: int}%s}"
	p := newProject(t, fmt.Sprintf(operators, ""), "f.py", newCounter(t).fill(`
		import datetime, urllib.request
		def main(row): return datetime.date.today() and {"n": int(urllib.request.urlopen("URL").read())}`))
	p.run()
	p.turnBack(50 * time.Hour)
	for _, c := range []struct{ setting, reason, n string }{
		{"", "it keeps what the network answered 2 days ago", "1"},
		{", refresh: 3d", "it keeps what the network answered 2 days ago", "1"},
		{", refresh: 6h", "it ran 2 days ago, and has `refresh: 6h`", "2"},
		{", refresh: 6h", "it keeps what the network answered", "2"},
		{", refresh: always", "it has `refresh: always`", "3"},
	} {
		p.edit(fmt.Sprintf(operators, c.setting))
		p.wantIn(p.run().Steps[1].Reason, c.reason)
		p.wantRows("p", "i,n 0,"+c.n)
	}
	p.edit(fmt.Sprintf(operators, ", refresh: daily"))
	p.wantFailure("flow.yaml:3", `refresh is always, never or an age`)
}

func TestRefreshNeverKeepsALiveSource(t *testing.T) {
	t.Parallel()
	const operators = `p: {type: python, code: "import time\ndef main(): return {'n': [time.time_ns()]}", returns: {n: int}%s}`
	p := newProject(t, fmt.Sprintf(operators, ""))
	p.run()
	first := p.rows("p")
	p.edit(fmt.Sprintf(operators, ", refresh: never"))
	p.wantIn(p.run().Steps[0].Reason, "it keeps what the clock said")
	p.wantRows("p", first)
}

func TestWhatWasSavedUnwatchedGivesNoStaleRows(t *testing.T) {
	t.Parallel()
	p := newProject(t, newCounter(t).fill(`
		rows: {type: range, count: 1}
		source: {type: python, returns: {n: int}, code: "def main(): return []"}
		plain: {type: python, input: rows, code: "def main(row): return row"}
		dated: {type: python, input: rows, code: "import datetime\ndef main(row): datetime.date.today()"}
		paid: {type: python, input: rows, code: "import datetime, urllib.request as r\ndef main(row): datetime.date.today(), r.urlopen('URL')"}`))
	p.run()
	p.rewriteExecutions(func(x *pb.Execution) {
		x.Observations = slices.DeleteFunc(x.Observations, func(o *pb.Observation) bool {
			return slices.Contains([]observe.Kind{observe.Start, observe.Network, observe.Clock, observe.Date}, observe.Kind(o.Kind))
		})
	})
	reasons := p.reasons()
	for step, want := range map[string]string{
		"source": "the version that saved it could not see whether it uses the network or the clock",
		"plain":  "saved result is reused",
		"dated":  "the version that saved it could not see whether it asks for the date",
		"paid":   "saved result is reused; it keeps what the network answered before Reprise was upgraded",
	} {
		if reasons[step] != want {
			t.Errorf("%s: got %q, want %q", step, reasons[step], want)
		}
	}
}
