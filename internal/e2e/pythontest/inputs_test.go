//go:build unix

package pythontest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/workflow"
)

func TestEveryModeGetsItsInputsWholeAndInOrder(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		n: {type: range, count: 3}
		many: {type: range, count: 5000}
		shuffled: {type: distinct, input: many}
		none: {type: filter, input: n, where: i < 0}
		row: {type: python, input: n, inputs: &all {a: many, b: shuffled, c: none, d: n}, file: f.py, function: row, adds: {seen: text}}
		batch: {type: python, input: n, inputs: *all, file: f.py, function: Batch, mode: batch, args: {mark: "!"}, adds: {seen: text}}
		table: {type: python, input: n, inputs: *all, file: f.py, function: table, mode: table, adds: {seen: text}}
		alone: {type: python, inputs: *all, file: f.py, function: alone, returns: {seen: text}}`,
		"f.py", `
		def seen(**tables):
			return "".join(f"{name}{len(t)}" for name, t in tables.items() if t["i"].to_pylist() == list(range(len(t))))
		def row(row, **tables): return {"seen": seen(**tables)}
		def table(rows, **tables): return {"seen": [seen(**tables)] * len(rows)}
		def alone(**tables): return {"seen": seen(**tables)}
		class Batch:
			def __init__(self, mark, **tables): self.seen = seen(**tables) + mark
			def __call__(self, rows): return {"seen": [self.seen] * len(rows)}`)
	p.options.Workers, p.options.BatchRows = 3, 64
	p.run()
	const each = "i,seen 0,SEEN 1,SEEN 2,SEEN"
	p.wantRows("row", strings.ReplaceAll(each, "SEEN", "a5000b5000c0d3"))
	p.wantRows("batch", strings.ReplaceAll(each, "SEEN", "a5000b5000c0d3!"))
	p.wantRows("table", strings.ReplaceAll(each, "SEEN", "a5000b5000c0d3"))
	p.wantRows("alone", "seen a5000b5000c0d3")
}

func TestCallsAreRememberedByTheContentOfInputs(t *testing.T) {
	flow := func(table string) string {
		return flowWith("adds: {n: int}, inputs: {rates: rates}", "n: {type: range, count: 300}", "rates: "+table)
	}
	const plain = "{type: filter, input: n, where: i < 200}"
	p := newPaying(t, flow(plain), "a", "b")
	p.runAsking("a", "b")
	p.day(2, "c")
	p.runAsking("c")
	first := p.rows("p")

	p.options.BatchRows = 7
	p.edit(flow("{type: limit, input: n, count: 200}"))
	if step := p.step(p.runAsking()); p.rows("p") != first {
		t.Errorf("the same table, made in another way, gave %q after %+v", p.rows("p"), step)
	}
	for _, other := range []string{"{type: limit, input: n, count: 200, offset: 1}", "{type: select, input: n, rename: {i: j}}", "{type: select, input: n, rename: {i: k}}"} {
		p.edit(flow(other))
		p.runAsking("a", "b", "c")
	}
	p.edit(flow(plain))
	p.day(3, "d")
	p.runAsking("d")
}

func TestAnInputLargerThanTheMemoryBudget(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
		n: {type: range, count: 2}
		model: {type: python, file: f.py, function: train, returns: {weights: bytes}}
		p: {type: python, input: n, inputs: {model: model}, file: f.py, adds: {same: boolean}}`,
		"f.py", `
		WEIGHTS = bytes(range(256)) * (1 << 16)
		def train(): return {"weights": WEIGHTS}
		def main(row, model): return {"same": model["weights"][0].as_py() == WEIGHTS}`)
	p.options.Workers, p.options.Memory = 2, 4<<20
	if step := (paying{project: p}).step(p.run()); step.SpilledBytes == 0 {
		t.Error("the model stayed in memory")
	}
	p.wantRows("p", "i,same 0,true 1,true")
}

func TestFaultyInputs(t *testing.T) {
	t.Parallel()
	p := newProject(t, "", "f.py", "def main(row, t): return row")
	for settings, complaint := range map[string]string{
		"inputs: {t: nn}":              `unknown input "nn"`,
		"inputs: {t: p}":               "it is its own input",
		"inputs: {t: n}, args: {t: 1}": "t is in both `inputs` and `args`",
		"inputs: [n]":                  "inputs must be a mapping",
		"inputs: {u: n}":               "unexpected keyword argument 'u'",
		"inputs: {t: bad}":             "operator bad",
	} {
		p.edit(`
			n: {type: range, count: 3}
			bad: {type: derive, input: n, columns: {j: "cast('x' || i as int)"}}
			p: {type: python, input: n, file: f.py, ` + settings + `}
			first: {type: limit, input: p, count: 1}`)
		p.options.Until = []string{"first"}
		p.wantFailure(complaint)
	}
}

func TestTheChurnExampleTrainsOnceAndScoresANewCustomerAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	if exec.Command(testkit.Python(t), "-c", "import sklearn").Run() != nil {
		testkit.Lacks(t, "Python with scikit-learn")
	}
	p.must(os.CopyFS(p.dir, os.DirFS(filepath.Join(testkit.Root(t), "examples", "churn"))))
	var err error
	p.flow, err = workflow.Load(p.path("churn.yaml"))
	p.must(err)
	p.run()
	if accuracy := p.rows("accuracy"); len(accuracy) != len("rows,right 30,20") || accuracy < "rows,right 30,20" {
		t.Errorf("the model's accuracy is %q", accuracy)
	}
	p.write("customers.csv", p.read("customers.csv")+"141,1,49,8\n")
	for _, step := range p.run().Steps {
		if step.ID == "model" && step.State != "" || step.ID == "scored" && *step.Calls != 1 {
			t.Errorf("a new customer led to %+v", step)
		}
	}
	p.wantIn(p.rows("at_risk"), " 141,1,49,8,")
}
