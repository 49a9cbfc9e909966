//go:build unix

package pythontest

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// started submits the workflow, and returns once the step p has given a row.
func (p *project) started() *client.Run {
	p.Helper()
	run, err := p.node.Client().Submit(p.Context(), p.flow, p.options)
	p.must(err)
	for report, err := range run.Follow(p.Context()) {
		for _, step := range report.Steps {
			if p.must(err); step.ID == "p" && *step.Outputs[0].Rows > 0 {
				return run
			}
		}
	}
	p.Fatal("p gave no row")
	return nil
}

// wantChanged checks that the rows 0, 1, … come in order, twice each, with one version each, and that both versions came.
func (p *project) wantChanged(port string, rows int) {
	p.Helper()
	lines, versions := strings.Fields(p.rows(port))[1:], map[string]bool{}
	for i := 0; i < rows && len(lines) == 2*rows; i++ {
		id, version, _ := strings.Cut(lines[2*i], ",")
		if versions[version] = true; id != strconv.Itoa(i) || lines[2*i+1] != lines[2*i] {
			p.Fatalf("row %d gave %q", i, lines[2*i:2*i+2])
		}
	}
	if len(lines) != 2*rows || len(versions) != 2 {
		p.Errorf("%d rows have the versions %v", len(lines), versions)
	}
}

// With the old code the one batch would take an hour.
func TestEditedCodeTakesOverInTheMiddleOfABatch(t *testing.T) {
	for mode, code := range map[string]string{
		"row":   "def main(row):\n    time.sleep(0.5)\n    yield {'i': row['i'], 'v': 'old'}\n    yield {'i': row['i'], 'v': 'old'}",
		"batch": "def main(b):\n    time.sleep(0.5 * len(b))\n    return {'i': sorted(b['i'].to_pylist() * 2), 'v': ['old'] * 2 * len(b)}",
	} {
		t.Run(mode, func(t *testing.T) {
			p := newProject(t, `
				n: {type: range, count: 8000}
				p: {type: python, input: n, file: f.py, mode: `+mode+`, returns: {i: int, v: text}}`, "f.py", "import time\n"+code)
			p.options.Workers = 2
			run := p.started()

			p.write("f.py", "def main(row)\n    pass")
			_, _, err := run.Update(p.Context(), p.flow, nil)
			if failure := client.AsError(err); failure == nil || failure.Kind != client.Invalid {
				t.Fatalf("code that does not compile gave %v", err)
			}
			p.wantIn(err.Error(), "f.py", "line 1", "SyntaxError")

			p.write("f.py", strings.NewReplacer("old", "new", "time.sleep", "float").Replace(code))
			update, _, err := run.Update(p.Context(), p.flow, nil)
			p.must(err)
			p.wantIn(update.Changes[0], "f.py")
			_, err = run.Wait(p.Context())
			p.must(err)
			p.wantChanged("p", 8000)
			if p.run(); strings.Contains(p.rows("p"), "old") {
				t.Error("the next run reused rows of the old code")
			}
		})
	}
}

func TestStepBelowSlowCodeIsUpdatedWithoutStartingItAgain(t *testing.T) {
	const flow = `
		n: {type: range, count: 8000}
		p: {type: python, input: n, file: f.py, returns: {i: int}}
		d: {type: derive, input: p, columns: {v: 1}}`
	p := newProject(t, flow, "f.py", `
		import pathlib, time
		print("loaded")
		def main(row):
			if not list(pathlib.Path("signals").iterdir()):
				time.sleep(0.3)
			yield row
			yield row`, "signals/wait", "")
	p.must(os.Remove(p.path("signals/wait")))
	p.options.Workers = 2
	run := p.started()
	p.edit(strings.Replace(flow, "v: 1", "v: 2", 1))
	_, _, err := run.Update(p.Context(), p.flow, nil)
	p.must(err)
	p.write("signals/hurry", "")
	report, _ := run.Wait(p.Context())
	p.wantChanged("d", 8000)
	if loads := strings.Count(logOf(report), "loaded"); loads != 2 {
		t.Errorf("the code was loaded %d times", loads)
	}
}

func TestPausedRunBeginsNoCall(t *testing.T) {
	p := newProject(t, `
		n: {type: range, count: 5}
		p: {type: python, input: n, file: f.py, mode: batch, batch_size: 1}`, "f.py", `
		import os, time
		def main(b):
			print("begun")
			while not os.path.exists("go"):
				time.sleep(0.01)
			print("ended")
			return b`)
	p.options.Workers = 1
	run, err := p.node.Client().Submit(p.Context(), p.flow, p.options)
	p.must(err)
	await := func(text string) {
		for report, err := range run.Follow(p.Context()) {
			if p.must(err); strings.Contains(logOf(report), text) {
				return
			}
		}
	}
	await("begun")
	_, err = run.Pause(p.Context())
	p.must(err)
	p.write("go", "")
	await("ended")
	newProject(t, "n: {type: range, count: 1}\np: {type: python, input: n, file: f.py}", "f.py", "def main(row): return row").run() // time in which a call would begin
	report, err := run.Pause(p.Context())
	if p.must(err); strings.Count(logOf(report), "begun") != 1 {
		t.Errorf("while paused, it printed %q", logOf(report))
	}
	_, err = run.Resume(p.Context())
	p.must(err)
	report, _ = run.Wait(p.Context())
	if calls := strings.Count(logOf(report), "begun"); calls != 5 {
		t.Errorf("it made %d calls", calls)
	}
}

// At the first rate the calls would take over an hour.
func TestTheRateAndConcurrencyChangeDuringARun(t *testing.T) {
	p := newPaying(t, flowWith(modes["row"]+", concurrency: 2, calls_per_second: 0.5"), numbered(2000)...)
	run := p.started()
	p.edit(flowWith(modes["row"] + ", concurrency: 8"))
	update, _, err := run.Update(p.Context(), p.flow, nil)
	p.must(err)
	p.wantIn(strings.Join(update.Changes, "; "), "calls_per_second", "concurrency")
	_, err = run.Wait(p.Context())
	p.must(err)
	p.wantAsked(numbered(2000)...)
}
