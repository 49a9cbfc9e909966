//go:build unix

package clustertest

import (
	"os"
	"strings"
	"testing"
)

func TestAnIncludedFileTravelsWithARunAndAnUpdate(t *testing.T) {
	t.Parallel()
	const logic = `operators:
  slow: {type: throttle, input: rows, rows_per_second: 1}
  result: {type: aggregate, input: slow, columns: {n: count(*)}}`
	c := newCluster(t)
	a := c.start("a")
	c.start("b", "--join", a.address)
	a.awaitMembers("a", "b")
	included := c.file("project/lib/logic.yaml", logic)
	file := c.file("project/f.yaml", `name: including
include:
  x: {file: lib/logic.yaml, inputs: {rows: ids}}
operators:
  ids: {type: range, count: 100000}
  result: {type: select, input: x_result, columns: n}`)
	run := a.detach(file)
	a.awaitRows(run, "x_slow", 0)
	must(t, os.WriteFile(included, []byte(strings.Replace(logic, "second: 1", "second: 100000000", 1)), 0o666))
	if out := a.command("update", run, file).wantExit(0); !strings.Contains(out, "rows_per_second") {
		t.Errorf("update printed %q", out)
	}
	a.command("wait", run).wantExit(0)
	if got := a.result(file); got != "n\n100000\n" {
		t.Errorf("the result is %q", got)
	}
}
