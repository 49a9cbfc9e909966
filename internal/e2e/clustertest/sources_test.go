//go:build linux

package clustertest

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

// numbersCSV has a header, and a row for each number from first up to end.
func numbersCSV(first, end int) string {
	text := []byte("i,text\n")
	for i := first; i < end; i++ {
		text = fmt.Appendf(text, "%d,%s\n", i, strings.Repeat("x", 200))
	}
	return string(text)
}

const totalWorkflow = `
name: total
params: {path: rows.csv}
operators:
  rows: {type: read_csv, path: $path}
  result: {type: aggregate, input: rows, columns: {n: count(*), total: sum(i)}}
`

func totalAnswer(rows int) string { return fmt.Sprintf("n,total\n%d,%d\n", rows, rows*(rows-1)/2) }

func TestNodesShareTheHashing(t *testing.T) {
	t.Parallel()
	const rows = 100_000
	c := newCluster(t)
	content := numbersCSV(0, rows)
	c.file("rows.csv", content)
	file := c.file("total.yaml", totalWorkflow)
	a, b, third := c.startThree()
	nodes := []*node{a, b, third}
	hashed := func() (each []float64, all float64) {
		for _, n := range nodes {
			each = append(each, n.metric("reprise_source_hashed_bytes_total")/float64(len(content)))
			all += each[len(each)-1]
		}
		return each, all
	}
	a.command("plan", file).wantExit(0)
	if each, _ := hashed(); each[1] == 0 || each[2] == 0 {
		t.Errorf("planning had the nodes hash the file %.2f times", each)
	}
	// Once the file is old enough for its hash to be remembered, no node hashes it again.
	eventually(t, func() error {
		_, before := hashed()
		a.command("plan", file).wantExit(0)
		if _, after := hashed(); after > before {
			return fmt.Errorf("each plan hashes the file %.2f times", after-before)
		}
		return nil
	})
	_, before := hashed()
	a.run(file).wantNodes(t, "rows", "a", "b", "c")
	if _, after := hashed(); after > before+0.01 {
		t.Errorf("the run hashed the file %.2f times", after-before)
	}
	wantText(t, "the total", a.result(file), totalAnswer(rows))
}

func TestANodeWithItsOwnCopyOfASource(t *testing.T) {
	t.Parallel()
	const rows = 60_000
	c := newCluster(t)
	content := numbersCSV(0, rows)
	c.file("rows.csv", content)
	file := c.file("total.yaml", strings.Replace(totalWorkflow, "rows.csv", "/proc/self/cwd/rows.csv", 1))
	a := c.start("a")
	c.dir = t.TempDir()
	c.file("rows.csv", strings.ReplaceAll(content, "7", "8"))
	c.start("elsewhere", "--join", a.address)
	a.awaitMembers("a", "elsewhere")

	a.command("run", file).wantComplaint("elsewhere", "another file here")
	c.file("rows.csv", content)
	a.run(file).wantNodes(t, "rows", "a", "elsewhere")
	wantText(t, "the total", a.result(file), totalAnswer(rows))
}

func TestNodesShareTheSurveys(t *testing.T) {
	t.Parallel()
	const rows, files = 100_000, 80
	c := newCluster(t)
	c.file("rows.csv", numbersCSV(0, rows))
	for i := range files {
		c.file(fmt.Sprintf("many/%d.csv", i), numbersCSV(i*rows/files, (i+1)*rows/files))
	}
	c.spawn("run", c.file("make.sql", fmt.Sprintf(`
		copy (select i, i %% %d as k from range(%d) t(i)) to 'footers' (format parquet, partition_by (k));
		copy (from 'rows.csv') to 'rows.jsonl'`, files, rows))).wantExit(0)
	a, b, third := c.startThree()
	surveys := func() [2]float64 {
		return [2]float64{b.metric("reprise_source_surveys_total"), third.metric("reprise_source_surveys_total")}
	}
	for path, reader := range map[string]string{"rows.csv": "csv", "many": "csv", "rows.jsonl": "json", "footers": "parquet"} {
		file := c.file("total.yaml", strings.NewReplacer("read_csv", "read_"+reader, "rows.csv", path).Replace(totalWorkflow))
		before := surveys()
		a.run(file).wantNodes(t, "rows", "a", "b", "c")
		if after := surveys(); after[0]+after[1] == before[0]+before[1] {
			t.Errorf("no other node surveyed %s", path)
		}
		wantText(t, path, a.result(file), totalAnswer(rows))
	}

	// A frozen node only costs time, and an error is worded as on one node.
	b.signal(syscall.SIGSTOP)
	c.file("rows.csv", strings.Replace(numbersCSV(1, rows), "\n90000,", "\n90000,,", 1))
	a.command("plan", c.file("total.yaml", totalWorkflow)).wantComplaint("rows.csv, line 90001")
}
