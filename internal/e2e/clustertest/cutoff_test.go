//go:build unix

package clustertest

import (
	"strings"
	"testing"
)

func TestGroupsFromThreeNodesAreKnownToBeTheSame(t *testing.T) {
	t.Parallel()
	const workflow = `
name: same
operators:
  ids:    {type: range, count: 60000}
  keyed:  {type: derive, input: ids, columns: {k: i % 1000}}
  groups: {type: aggregate, input: keyed, group_by: k, columns: {n: count(*)}}
  result: {type: aggregate, input: groups, columns: {n: sum(k * n)}}
`
	a, b, _ := newCluster(t).startThree()
	a.run(a.user.file("same.yaml", workflow)).wantNodes(t, "groups/final", "a", "b", "c")
	file := a.user.file("same.yaml", strings.Replace(workflow, "i % 1000", "i * 7 % 1000", 1))
	said := b.command("run", file, "--workers", "5").wantExit(0)
	if !strings.Contains(said, "groups gave the same rows as before, so 2 steps were reused") {
		t.Errorf("the run says:\n%s", said)
	}
	wantText(t, "the result", b.result(file), "n\n29970000\n")
	a.run(file).wantAllReused(t)
}
