//go:build linux

package clustertest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// partitionsWorkflow has a partition that takes several rounds to send, small ones, and rows without an order. On each node, the
// writers' paths lead to that process's own folder.
const partitionsWorkflow = `
name: partitions
params: {keys: 12}
operators:
  numbers: {type: range, count: 90000}
  rows:
    type: derive
    input: numbers
    columns:
      k: case when i % 3 > 0 then 0 when i % 97 = 0 then null else i // 3 % $keys end
      t: repeat('x', 80) || i * 7919
  groups:  {type: distinct, input: rows}
  csv:     {type: write_csv, input: rows, path: /proc/self/cwd/out/csv, partition_by: k}
  packed:  {type: write_json, input: rows, path: /proc/self/cwd/out/json.zst, partition_by: k}
  parquet: {type: write_parquet, input: groups, path: /proc/self/cwd/out/parquet, partition_by: k}
`

// filesIn returns the content of each file below a folder, by its path from there.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir)] = string(content)
		return err
	}))
	return files
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := filesIn(t, dir)
	if names := slices.Sorted(maps.Keys(got)); !slices.Equal(names, slices.Sorted(maps.Keys(want))) {
		t.Errorf("%s has %v, want %d files", dir, names, len(want))
	}
	for name := range got {
		if got[name] != want[name] {
			t.Errorf("%s differs", name)
		}
	}
}

// filesOfOneWorker returns what a workflow writes below the folder out, without a cluster.
func filesOfOneWorker(t *testing.T, workflow string, flags ...string) map[string]string {
	alone := newUser(t)
	alone.spawn(append([]string{"run", alone.file("flow.yaml", workflow), "--workers", "1"}, flags...)...).wantExit(0)
	return filesIn(t, filepath.Join(alone.dir, "out"))
}

func TestAllNodesEncodePartitionsAndOneWritesThem(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	file, out := c.file("flow.yaml", partitionsWorkflow), filepath.Join(c.dir, "out")
	a := c.start("a")
	c.dir = t.TempDir()
	c.start("b", "--join", a.address)
	c.start("c", "--join", a.address)
	a.awaitMembers("a", "b", "c")
	large := filepath.Join(out, "csv", "k=1", "data_0.csv")
	for _, keys := range []string{"keys=12", "keys=5"} { // The second run removes partitions.
		r := a.run(file, "--set", keys)
		for _, writer := range []string{"csv", "packed", "parquet"} {
			r.wantNodes(t, writer, "a", "b", "c")
		}
		wantFiles(t, out, filesOfOneWorker(t, partitionsWorkflow, "--set", keys))
	}
	before, err := os.Stat(large)
	must(t, err)
	a.run(file, "--set", "keys=5")
	if after, err := os.Stat(large); err != nil || !os.SameFile(before, after) {
		t.Errorf("a partition with the same rows was replaced: %v", err)
	}
	wantFiles(t, c.dir, nil)

	a.user.file("out/csv/k=7/data_0.csv", "another program's")
	a.command("run", file).wantComplaint("k=7/data_0.csv is there already")
}

func TestPartitionsStayWholeWhenANodeFreezesAndWakes(t *testing.T) {
	t.Parallel()
	const workflow = `
name: frozen
params: {text: first}
operators:
  numbers: {type: range, count: 300000}
  rows: {type: derive, input: numbers, columns: {k: i % 150, t: "repeat($text, 20) || i"}}
  csv: {type: write_csv, input: rows, path: out, partition_by: k}
`
	c := newCluster(t)
	file, out := c.file("flow.yaml", workflow), filepath.Join(c.dir, "out")
	want := filesOfOneWorker(t, workflow)
	a, b, _ := c.startThree()
	running := a.command("run", file, "--json")
	written := func() (files []string) {
		files, _ = filepath.Glob(filepath.Join(out, "*", "data_0.csv")) // The pattern is sound.
		return files
	}
	eventually(t, func() error {
		if len(written()) == 0 {
			return fmt.Errorf("%s has no partition", out)
		}
		return nil
	})
	b.signal(syscall.SIGSTOP)
	for _, path := range written() {
		content, err := os.ReadFile(path)
		if err != nil || string(content) != want[strings.TrimPrefix(path, out)] {
			t.Errorf("%s is not whole: %v", path, err)
		}
	}
	if r := completed(running); r.Restarts == 0 {
		t.Log("the node had sent all of its partitions before it froze")
	}
	wantFiles(t, out, want)

	a.awaitMembers("a", "c")
	a.run(file, "--set", "text=later")
	later := filesIn(t, out)
	b.signal(syscall.SIGCONT)
	wantSums(a, "a", "b", "c")
	if wantFiles(t, out, later); maps.Equal(later, want) {
		t.Error("the later run wrote nothing")
	}
}
