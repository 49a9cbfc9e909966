//go:build unix

package clustertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCutOffBelowAFileOnThreeNodes(t *testing.T) {
	t.Parallel()
	const workflow = `
name: branches
operators:
  in:     {type: read_csv, path: sales.csv}
  more:   {type: derive, input: in, columns: {twice: n * 2, label: upper(note)}}
  sums:   {type: aggregate, input: more, group_by: shop, columns: {total: sum(twice)}}
  result: {type: sort, input: sums, by: shop}
  labels: {type: aggregate, input: more, columns: {last: max(label)}}
`
	a, b, c := newCluster(t).startThree()
	file := a.user.file("branches.yaml", workflow)
	write := func(path, text string) {
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	wantSaid := func(n *node, command, want string) {
		t.Helper()
		if said := n.command(command, file, "--workers", "3").wantExit(0); !strings.Contains(said, want) {
			t.Errorf("%s does not say %q:\n%s", command, want, said)
		}
	}
	sales := filepath.Join(filepath.Dir(file), "sales.csv")
	write(sales, "shop,n,note\na,1,x\nb,2,y\na,3,x\n")
	a.run(file)

	write(sales, "shop,n,note\r\na,1,x\r\nb,2,y\r\na,3,x\r\n")
	wantSaid(b, "plan", "6 steps may yet be spared")
	wantSaid(b, "run", "in gave the same rows as before, so 6 steps were reused")

	write(sales, "shop,n,note\na,1,x\nb,2,z\na,3,x\n")
	wantSaid(c, "run", "3 steps were reused, since no column that they read has changed")
	wantText(t, "the labels", c.command("show", file, "labels", "--format", "csv").wantExit(0), "last\nZ\n")

	write(file, strings.Replace(workflow, "sales.csv", "sales.csv, volatile: true", 1))
	a.run(file)
	wantSaid(b, "run", "in gave the same rows as before, so 6 steps were reused")
	wantText(t, "the result", b.result(file), "shop,total\na,8\nb,4\n")
	write(sales, "shop,n,note\na,1,x\nb,5,z\na,3,x\n")
	c.run(file)
	wantText(t, "the result", c.result(file), "shop,total\na,8\nb,10\n")
}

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
