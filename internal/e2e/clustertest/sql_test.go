//go:build unix

package clustertest

import "testing"

func TestThreeNodesRunAScript(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.file("project/kinds.csv", "k,name\n0,even\n1,odd\n")
	file := c.file("project/report.sql", `-- name: report
SET VARIABLE rows = 10;
CREATE VIEW numbers AS SELECT i, i % 2 AS k FROM range($rows) t(i);
WITH above AS (FROM numbers n WHERE i > (SELECT avg(i) FROM numbers WHERE k = n.k))
PIVOT (SELECT name, i FROM above JOIN 'kinds.csv' USING (k)) ON name USING sum(i);`)
	a, b, _ := c.startThree()
	a.run(file, "--set", "rows=1000")
	if got := b.result(file); got != "even,odd\n187250,187500\n" {
		t.Errorf("the result is %q", got)
	}
}
