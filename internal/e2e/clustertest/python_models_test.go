//go:build unix

package clustertest

import (
	"path/filepath"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestALargeModelReachesEveryNode(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.user = c.with("REPRISE_PYTHON=" + testkit.Python(t))
	file := c.file("project/flow.yaml", `
name: models
params: {count: 6}
operators:
  model: {type: python, file: f.py, function: train, returns: {weights: bytes}}
  rows: {type: range, count: $count}
  scored: {type: python, input: rows, inputs: {model: model}, file: f.py, function: Scorer, adds: {size: int}, remember: true}
  result: {type: aggregate, input: scored, columns: {n: count(*), least: min(size)}}`)
	c.file("project/f.py", `
import random
def train():
    return {"weights": random.Random(1).randbytes(100_000_000)}
class Scorer:
    def __init__(self, model):
        self.size = len(model["weights"][0].as_py())
    def __call__(self, row):
        open("calls", "a").write(".")
        return {"size": self.size}`)
	a, b, _ := c.startThree()
	if nodes := completed(a.command("run", file, "--json")).step(t, "scored").Nodes; len(nodes) != 3 {
		t.Errorf("it ran on %v", nodes)
	}
	b.run(file, "--set", "count=7")
	if got, calls := b.result(file), readFile(t, filepath.Join(filepath.Dir(file), "calls")); got != "n,least\n7,100000000\n" || len(calls) != 7 {
		t.Errorf("got %q after %d calls", got, len(calls))
	}
}

func TestEveryNodeGoesOnWithLearnedColumns(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.user = c.with("REPRISE_PYTHON=" + testkit.Python(t))
	file := c.file("project/flow.yaml", `
name: auto
operators:
  rows: {type: range, count: 6}
  halved: {type: python, input: rows, code: "def main(row): return {'half': row['i'] / 2 if row['i'] % 2 else row['i'] // 2}", adds: auto}
  named: {type: python, input: halved, code: "def main(row): return {'name': str(row['half'])}", returns: auto}
  result: {type: filter, input: named, where: name > '1'}`)
	a, _, _ := c.startThree()
	report := completed(a.command("run", file, "--json"))
	for _, id := range []string{"halved/calls", "named/calls", "result"} {
		if nodes := report.step(t, id).Nodes; len(nodes) != 3 {
			t.Errorf("%s ran on %v", id, nodes)
		}
	}
	if got := a.result(file); got != "name\n1.0\n1.5\n2.0\n2.5\n" {
		t.Errorf("got %q", got)
	}
}
