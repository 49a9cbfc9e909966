//go:build unix

package clustertest

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

const spilling = `name: spilling
operators:
  numbers: {type: range, count: 60000}
  rows: {type: derive, input: numbers, columns: {k: i * 7 % 45000, tags: "['t' || i % 50, 'a long tag that fills the budget']"}}
  paired: {type: join, kind: full, left: numbers, right: rows, keys: {i: k}, suffix: _r}
  lonely: {type: join, kind: anti, left: paired, right: rows, keys: {i: i}, where: i % 2 = 0, suffix: _s}
  first: {type: distinct, input: lonely, columns: k}
  ranked: {type: window, input: first, partition_by: tags, order_by: i_r, columns: {n: row_number()}}
  each: {type: explode, input: ranked, column: tags}
  groups: {type: aggregate, input: each, group_by: [tags, n], columns: {m: median(k), l: list(i_r order by k)}}
  wide: {type: derive, input: groups, columns: {pad: "repeat(tags || n, 40)"}}
  result: {type: sort, input: wide, by: [n desc, tags]}
`

func TestThreeSpillingNodesGiveOneWorkersRows(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, _, _ := c.startThree()
	file := c.file("spilling.yaml", spilling)
	c.spawn("run", file, "--workers", "1").wantExit(0)
	r := a.run(file, "--memory", "1MB")
	r.wantNodes(t, "ranked", "a", "b", "c")
	for _, id := range []string{"paired/probe", "lonely/probe", "groups/final", "result"} {
		if r.step(t, id).Spilled == 0 {
			t.Errorf("%s did not spill", id)
		}
	}
	wantText(t, "the result", a.result(file), c.spawn("show", file, "result", "--format", "csv").wantExit(0))
}

func TestAKilledNodeLeavesNoSpillFile(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a := c.start("a", "--memory", "1MB")
	files := func() (paths []string) {
		for _, dir := range []string{c.warehouse, c.temporary} {
			must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
				paths = append(paths, path)
				return err
			}))
		}
		return paths
	}
	before := files()
	run := a.detach(c.file("endless.yaml", "name: endless\noperators:\n  a: {type: range, count: 1e15}\n"+
		"  slow: {type: throttle, input: a, rows_per_second: 200000}\n  s: {type: sort, input: slow, by: i desc}"))
	eventually(t, func() error {
		if decode[report](a.command("status", run, "--json"), 0).step(t, "s").Spilled == 0 {
			return errors.New("nothing has spilled")
		}
		return nil
	})
	if a.kill(); !slices.Equal(files(), before) {
		t.Errorf("%v were there, and now %v are", before, files())
	}
}
