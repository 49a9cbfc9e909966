//go:build unix

package clustertest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestThreeNodesSkipAndWritePartitions(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.file("project/in/day=0/a.csv", "\x1f\x8b no reader could open this")
	gone := c.file("project/in/day=1/a.csv", "n\n1\n2\n")
	c.file("project/in/day=2/a.csv", "n\n3\n")
	file := c.file("project/report.sql", `-- name: report
COPY (SELECT day, sum(n * i) AS total FROM read_csv('in'), range(1000) t(i) WHERE day > 0 GROUP BY day) TO 'out' (FORMAT csv, PARTITION_BY day);`)
	written := func(day, want string) os.FileInfo {
		t.Helper()
		path := filepath.Join(filepath.Dir(file), "out", "day="+day, "data_0.csv")
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Fatalf("day %s has %q, want %q", day, got, want)
		}
		info, _ := os.Stat(path)
		return info
	}
	a, b, _ := c.startThree()
	a.run(file)
	written("1", "total\n1498500\n")
	before := written("2", "total\n1498500\n")

	must(t, os.Remove(gone))
	c.file("project/in/day=3/a.csv", "n\n4\n")
	b.run(file)
	written("1", "")
	written("3", "total\n1998000\n")
	if !os.SameFile(before, written("2", "total\n1498500\n")) {
		t.Error("a partition with the same rows was written again")
	}
}
