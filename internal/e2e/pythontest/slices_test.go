//go:build unix

package pythontest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const totalOfP = "total: {type: aggregate, input: p, group_by: text, columns: {least: min(n), most: max(n)}}\nranked: {type: sort, input: total, by: text}"

// runInSlices runs the workflow, and checks how many slices p was spared and what it has asked.
func (p paying) runInSlices(reused int, asked ...string) {
	p.Helper()
	if step := p.step(p.runAsking(asked...)); step.SlicesReused != reused {
		p.Errorf("p reused %d slices, want %d: %s", step.SlicesReused, reused, step.Reason)
	}
}

func TestAStepThatRemembersRunsInSlices(t *testing.T) {
	for mode, settings := range map[string]string{"row": modes["row"], "batch": modes["batch"], "concurrent": modes["row"] + ", concurrency: 8, on_error: set_aside"} {
		t.Run(mode, func(t *testing.T) {
			p := newPaying(t, flowWith(settings+", uses: text", totalOfP), "a")
			p.day(2, "a", "a")
			p.runInSlices(0, "a")
			p.day(3, "b", "a")
			p.runInSlices(2, "b")
			p.day(2, "c")
			p.runInSlices(2, "c")
			p.must(os.Remove(p.path("days/1.csv")))
			p.runInSlices(2)
			p.day(4, "c", "d")
			p.runInSlices(2, "d")
			p.wantRows("p", "text,n c,3 b,2 a,1 c,3 d,4")
			p.wantRows("ranked", "text,least,most a,1,1 b,2,2 c,3,3 d,4,4")
		})
	}
}

func TestSlicesAreNotReusedOnceTheirCallsAreLost(t *testing.T) {
	p := newPaying(t, flowWith(modes["row"]+", uses: text", totalOfP), "a")
	p.day(2, "a")
	p.runInSlices(0, "a")
	journals, _ := filepath.Glob(p.path("results/*/*/*/calls-*"))
	for _, path := range journals {
		p.must(os.Remove(path))
	}
	p.day(3, "a")
	p.runInSlices(0, "a")
	p.wantRows("ranked", "text,least,most a,2,2")
}

func TestSlicesKnowWhatTheirCallsRead(t *testing.T) {
	p := newPaying(t, flowWith(modes["row"]+", uses: text", totalOfP), "a")
	p.write("extra", "0", "ask.py", strings.Replace(p.read("ask.py"), "int(answer.read())", `int(answer.read()) + (int(open("extra").read()) if text == "a" else 0)`, 1))
	p.day(2, "a")
	p.runInSlices(0, "a")
	p.day(3, "b")
	p.runInSlices(2, "b")
	p.must(os.Remove(p.path("days/1.csv")))
	p.runInSlices(2)

	p.write("extra", "100")
	p.day(4, "a")
	p.run()
	if rows := p.rows("ranked"); !strings.Contains(rows, "a,103,103") && !strings.Contains(rows, "a,104,104") {
		t.Errorf("the totals are %s", rows)
	}
}
