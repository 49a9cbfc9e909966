//go:build unix

package clustertest

import (
	"strings"
	"testing"
)

func TestAnAsOfJoinAndAPivotOnThreeNodes(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, _, _ := c.startThree()
	file := c.file("reshaped.yaml", `name: reshaped
operators:
  numbers: {type: range, count: 60000}
  rows: {type: derive, input: numbers, columns: {k: i % 3, t: i * 7 % 45000}}
  near: {type: join, kind: asof_left, left: rows, right: rows, keys: k, where: i > t_r, suffix: _r}
  groups: {type: aggregate, input: near, group_by: [k, {g: i % 101}], columns: {total: sum(i_r)}}
  wide: {type: pivot, input: groups, on: k, columns: {total: sum(total)}}
  long: {type: unpivot, input: wide, columns: [0, 1, 2]}
  result: {type: sort, input: long, by: [g, name]}
`)
	c.spawn("run", file, "--workers", "1").wantExit(0)
	a.run(file, "--memory", "1MB").wantNodes(t, "wide", "a", "b", "c")
	wantText(t, "the result", a.result(file), c.spawn("show", file, "result", "--format", "csv").wantExit(0))
}

func TestThreeNodesReportAllFailedAsserts(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, _, _ := c.startThree()
	run := a.command("run", c.file("checked.yaml", `name: checked
operators:
  numbers: {type: range, count: 60000}
  first: {type: assert, input: numbers, where: i <> 9000}
  groups: {type: aggregate, input: first, group_by: {k: i % 100}, columns: {n: count(*)}}
  second: {type: assert, input: groups, where: n = 600}
  third: {type: assert, input: second, unique: n}
`))
	run.wantExit(1)
	if text := run.stderr.String(); !strings.Contains(text, "operator first") || strings.Contains(text, "operator second") || !strings.Contains(text, "operator third") {
		t.Errorf("the run printed %s", text)
	}
}
