package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// running is a command that goes on until it is interrupted.
type running struct {
	shell
	mutex sync.Mutex
	// unread is the output of both streams after what was last awaited.
	unread string
	wrote  chan struct{}
}

func (s shell) start(command string) *running {
	r := &running{shell: s, wrote: make(chan struct{}, 1)}
	ctx, interrupt := context.WithCancel(context.Background())
	code := make(chan int, 1)
	go func() { code <- Run(ctx, strings.Fields(command), r, r) }()
	s.Cleanup(func() {
		interrupt()
		if got := <-code; got != 0 && got != exitInterrupted {
			s.Errorf("%s: exit %d after\n%s", command, got, r.unread)
		}
	})
	return r
}

func (r *running) Write(text []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.unread += string(text)
	select {
	case r.wrote <- struct{}{}:
	default:
	}
	return len(text), nil
}

// await returns the output up to the next place where it has some words.
func (r *running) await(words string) string {
	r.Helper()
	for patience := time.After(time.Minute); ; {
		r.mutex.Lock()
		before, after, found := strings.Cut(r.unread, words)
		if found {
			r.unread = after
		}
		if r.mutex.Unlock(); found {
			return before
		}
		select {
		case <-r.wrote:
		case <-patience:
			r.Fatalf("no %q in\n%s", words, before)
		}
	}
}

// round awaits the watch's next rest, before which the output must hold each part.
func (r *running) round(parts ...string) {
	r.Helper()
	out := strings.Join(strings.Fields(r.await("Watching f.yaml")), " ")
	for _, part := range parts {
		if !strings.Contains(out, part) {
			r.Fatalf("no %q in\n%s", part, out)
		}
	}
}

// onANode starts a node, and makes the shell's commands use it.
func (s shell) onANode() {
	s.Setenv("REPRISE_SECRET", "a secret for this test alone")
	node := s.start("node --listen 127.0.0.1:0 --name only")
	node.await(`"address":"`)
	s.Setenv("REPRISE_CLUSTER", node.await(`"`))
}

func TestWatchFollowsEditsAndSources(t *testing.T) {
	for _, where := range []string{"here", "on a node"} {
		t.Run(where, func(t *testing.T) {
			s := lateOrders(t)
			if where != "here" {
				s.onANode()
			}
			w := s.start("run f.yaml --watch")
			w.round("late: 2 rows", "Ran 2 of 2 steps")
			s.write("f.yaml", strings.Replace(late, "days: 3", "days: 5", 1))
			w.round("late: 1 row", "reused orders")
			s.write("f.yaml", strings.Replace(late, "shipped", "sent", 1))
			w.round(`f.yaml:5: operator late: unknown column "sent"`)
			s.write("f.yaml", "operators: [")
			w.round("f.yaml:1:")

			s.write("f.new", strings.Replace(late, "orders.csv", "more-*.csv", 1))
			if err := os.Rename("f.new", "f.yaml"); err != nil {
				t.Fatal(err)
			}
			w.round("more-*.csv")
			s.write("more-1.csv", "id,ordered,shipped\n1,2026-01-01,2026-02-02\n")
			w.round("late: 1 row")
			s.write("more-2.csv", "id,ordered,shipped\n2,2026-01-01,2026-02-02\n")
			w.round("late: 2 rows")
			s.write("more-2.csv", "id,ordered,shipped\n2,2026-01-01,2026-01-02\n")
			w.round("late: 1 row", "more-2.csv changed")
		})
	}
}

func TestWatchCancelsARunThatAnEditMadePointless(t *testing.T) {
	const flow = "operators: {n: {type: range, count: 3}, sorted: {type: sort, input: n, by: i}, slow: {type: throttle, input: sorted, rows_per_second: 0.001}}"
	s := newShell(t, flow)
	w := s.start("run f.yaml --watch")
	for !strings.Contains(s.run("cache ls f.yaml", 0), "sorted.out") {
		time.Sleep(5 * time.Millisecond) // progress shows only on a terminal, or in the warehouse
	}
	s.write("f.yaml", "operators: [")
	w.round("f.yaml:1:")
	s.write("f.yaml", strings.Replace(flow, "0.001", "1e6", 1))
	w.round("The run was cancelled", "slow: 3 rows", "reused sorted")
}

// The function waits after it has read its file, for as long as the file says so and a gate is shut.
const gated = `import subprocess
import helper

def main():
    with open("wo" + "rd.txt") as f:
        word = f.read()
    print("read", word, flush=True)
    if word == "wait":
        subprocess.run("until [ -e gate ]; do sleep 0.01; done", shell=True)
    return [{"text": helper.SHAPE % 10 ** (len(word) - 1) + word[3]}]
`

func TestWatchFollowsWhatPythonReads(t *testing.T) {
	t.Setenv("REPRISE_PYTHON", testkit.Python(t))
	const flow = "operators: {p: {type: python, file: code.py, returns: {text: text}}}\n"
	s := newShell(t, flow)
	s.write("code.py", gated)
	s.write("helper.py", `SHAPE = "<%d>"`)
	s.write("word.txt", "ab")
	w := s.start("run f.yaml --watch")
	w.round("IndexError")
	s.write("word.txt", "abcd")
	w.round("<1000>d")
	s.write("helper.py", `SHAPE = "[%d]"`)
	w.round("[1000]d", "helper.py changed")

	s.write("word.txt", "wait")
	w.await("read wait")
	s.write("word.txt", "after")
	s.write("gate", "")
	w.round("[1000]t", "warning: word.txt changed while p ran")
	w.round("[10000]e")

	s.write("code.py", "import late\n"+gated)
	w.round("No module named 'late'")
	s.write("late.py", "")
	w.round("[10000]e")
}

func TestWatchNoticesAChangeBetweenAStepsEndAndTheRuns(t *testing.T) {
	t.Setenv("REPRISE_PYTHON", testkit.Python(t))
	s := newShell(t, `
operators:
  p: {type: python, code: "def main(): return [{'text': open('wo' + 'rd.txt').read()}]", returns: {text: text}}
  sorted: {type: sort, input: p, by: text}
  held: {type: python, input: sorted, file: held.py}`)
	s.write("held.py", `import subprocess
def main(row):
    print("holding", flush=True)
    subprocess.run("until [ -e gate ]; do sleep 0.01; done", shell=True)
    return row`)
	s.write("word.txt", "before")
	w := s.start("run f.yaml --watch")
	w.await("holding")
	s.write("word.txt", "afterwards")
	s.write("gate", "")
	w.round("before")
	w.round("afterwards")
}

func TestUIServesAClustersRun(t *testing.T) {
	s := lateOrders(t)
	s.onANode()
	var printed struct{ Address string }
	if err := json.Unmarshal([]byte(s.start("ui f.yaml --json").await("}")+"}"), &printed); err != nil {
		t.Fatal(err)
	}
	get := func(path string, out io.Writer) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, printed.Address+path, nil)
		if response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request); err == nil {
			_, _ = io.Copy(out, response.Body) // the events end with the test
			response.Body.Close()
		}
	}
	answers := &running{shell: s, wrote: make(chan struct{}, 1)}
	go get("api/events", answers)
	answers.await(`"state":"completed","workers_started"`)
	for path, want := range map[string]string{"api/nodes": `"name":"only"`, "api/rows?port=late&offset=1": `"rows":[["3","2026-01-01","2026-01-09"]]`} {
		var answer strings.Builder
		if get(path, &answer); !strings.Contains(answer.String(), want) {
			t.Errorf("%s gave %s", path, &answer)
		}
	}
}

func TestWatchStartsPythonAheadOfAnEdit(t *testing.T) {
	s := newShell(t, "operators: {p: {type: python, python: ./launcher, file: code.py, returns: {pid: text}}}\n")
	starts := filepath.Join(t.TempDir(), "starts")
	if err := os.WriteFile("launcher", fmt.Appendf(nil, "#!/bin/sh\necho $$ >>%s\nexec %s \"$@\"\n", starts, testkit.Python(t)), 0o777); err != nil {
		t.Fatal(err)
	}
	const code = "import os\ndef main(): return {'pid': f'<{os.getpid()}>'}"
	s.write("code.py", code)
	w := s.start("run f.yaml --watch")
	w.round("1 row")
	var started []string
	for deadline := time.Now().Add(time.Minute); len(started) < 2; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(starts)
		if started = strings.Fields(string(text)); time.Now().After(deadline) {
			t.Fatal("no spare was started")
		}
	}
	s.write("code.py", code+"\nedited = True")
	w.round("<" + started[1] + ">")
}
