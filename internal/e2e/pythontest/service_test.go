//go:build unix

package pythontest

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// asking is code whose functions ask a service about the column text.
const asking = `
	import asyncio, http.client, urllib.parse

	def ask(text):
		connection = http.client.HTTPConnection("ADDRESS")
		connection.request("GET", "/?q=" + urllib.parse.quote(text))
		answer = connection.getresponse()
		if answer.status != 200:
			raise ValueError("the service is busy")
		return int(answer.read())

	def main(row, **args):
		return {"n": ask(row["text"])}

	async def later(row):
		return {"n": await asyncio.get_running_loop().run_in_executor(pool, ask, row["text"])}

	def batch(rows):
		return {"n": [ask(text) for text in rows["text"].to_pylist()]}

	def some(rows):
		return [{"n": ask(text)} for text in rows["text"].to_pylist() for _ in range(len(text) - 1)]

	import concurrent.futures
	pool = concurrent.futures.ThreadPoolExecutor(64)`

// paying is a project whose step p calls a service for the rows of the files in the folder days.
type paying struct {
	*project
	service *testkit.Service
}

func flowWith(settings string, below ...string) string {
	return strings.Join(append([]string{"days: {type: read_csv, path: days/*.csv}", "p: {type: python, input: days, file: ask.py, " + settings + "}"}, below...), "\n")
}

func newPaying(t *testing.T, operators string, texts ...string) paying {
	t.Parallel()
	service := testkit.NewService(t)
	p := paying{newProject(t, operators, "ask.py", strings.Replace(asking, "ADDRESS", strings.TrimPrefix(service.URL, "http://"), 1)), service}
	p.options.Workers = 2
	p.day(1, texts...)
	return p
}

func numbered(count int) (texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprintf("t%03d", i))
	}
	return texts
}

func (p paying) day(number int, texts ...string) {
	p.write(fmt.Sprintf("days/%d.csv", number), "text\n"+strings.Join(texts, "\n")+"\n")
}

func (p paying) step(report *client.Report) client.Step {
	return report.Steps[slices.IndexFunc(report.Steps, func(s client.Step) bool { return s.ID == "p" })]
}

// wantAsked checks which questions the service has answered since the last check.
func (p paying) wantAsked(want ...string) {
	p.Helper()
	if got := p.service.Take(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		p.Errorf("the service answered %q, want %q", got, want)
	}
}

// runAsking runs the workflow, and checks what it has asked.
func (p paying) runAsking(want ...string) *client.Report {
	p.Helper()
	report := p.run()
	p.wantAsked(want...)
	return report
}

// program returns the command that runs the workflow in a process of its own.
func (p paying) program() *exec.Cmd {
	command := exec.CommandContext(p.Context(), os.Args[0], "run", p.path("flow.yaml"), "--warehouse", p.path("results"), "--workers", "2")
	command.Env = append(os.Environ(), asProgram+"=1")
	return command
}

// patience only keeps a broken test from hanging.
const patience = time.Minute

// await polls for what another process does.
func await(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("nothing happened within %v", patience)
		}
	}
}
