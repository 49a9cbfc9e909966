//go:build unix

package pythontest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// wantNothingRun runs the workflow, which must reuse all of its results.
func (p *project) wantNothingRun() {
	p.Helper()
	if report := p.run(); report.WorkersStarted != 0 {
		p.Errorf("the run started workers: %+v", report.Steps)
	}
}

func TestCommentsLayoutAndHowCallsAreMadeKeepResults(t *testing.T) {
	bothWays(t, func(w way) {
		const flow = `
			s: {type: python, code: %q, returns: {n: int}, refresh: never}
			p: {type: python, input: s, file: f.py, mode: batch, adds: {m: int}%s}
			all: {type: python, input: p, file: f.py, function: whole, mode: table}
			kept: {type: filter, input: all, where: m > 2}`
		const source = "def main(): return {'n': [1, 2]}"
		p := w.newProject(fmt.Sprintf(flow, source, ""), "helper.py", "BY=2", "f.py", `
			import helper, inspect, traceback, warnings
			def main(b):
				warnings.warn('old')
				try: 1/0
				except Exception: traceback.print_exc()
				return {'m':[n*helper.BY for n in b['n'].to_pylist()]}
			def whole(t): return t`)
		p.run()
		p.write("helper.py", "# How much.\r\nBY = 2\r\n", "f.py", `
			import helper, inspect, traceback, warnings


			def main(b):  # doubles
			  warnings.warn("old")
			  try:
			    1 / 0
			  except Exception:
			    traceback.print_exc()
			  return {
			    "m": [n * helper.BY for n in b["n"].to_pylist()],
			  }
			def whole(t): return t`)
		p.edit(fmt.Sprintf(flow, "# Two rows.\n"+source, ", retries: 2, batch_size: 1, secrets: KEY"))
		p.wantNothingRun()
		p.wantRows("kept", "n,m 2,4")
		p.write("helper.py", "'''Twice.'''\nBY = 2")
		p.wantIn(p.reason(), "the content of helper.py changed")
	})
}

func TestNamingTheSameInterpreterKeepsResults(t *testing.T) {
	t.Parallel()
	const flow = `p: {type: python, code: "def main(): return {'n': [1]}", returns: {n: int}%s}`
	p := newProject(t, fmt.Sprintf(flow, ""))
	p.run()
	p.edit(fmt.Sprintf(flow, ", python: "+testkit.Python(t)))
	p.wantNothingRun()
	p.edit(fmt.Sprintf(flow, ", python: missing/python"))
	p.wantFailure("cannot find the Python interpreter")
}

func TestCodeThatReadsItsOwnTextSeesItsComments(t *testing.T) {
	t.Parallel()
	for name, expression := range map[string]string{
		"itself": "__import__('inspect').getsource(main)", "a library": "__import__('prompts').text_of(main)", "its file": "open(__file__).read()",
		"a program": "__import__('subprocess').getoutput('cat ' + __file__)",
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(w way) {
				code := fmt.Sprintf("def main():\n return {'says': ['#' + ' one' in %s]} # one\n", expression)
				p := w.newProject("p: {type: python, file: f.py, returns: {says: boolean}}", "f.py", code,
					"prompts.py", "from inspect import getsource as text_of")
				p.run()
				p.wantRows("p", "says true")
				p.wantReused()
				p.write("f.py", strings.Replace(code, "# one", "# two", 1))
				p.run()
				p.wantRows("p", "says false")
			})
		})
	}
}
