//go:build unix

package clustertest

import (
	"fmt"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestThreeNodesUseADatabase(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	url := testkit.Postgres(t)
	fill := c.file("project/fill.yaml", fmt.Sprintf(`name: fill
operators:
  numbers: {type: range, count: 1000}
  out: {type: write_database, input: numbers, url: %q, table: t}`, url))
	sums := c.file("project/sums.yaml", fmt.Sprintf(`name: sums
params: {least: 10}
operators:
  t: {type: read_database, url: %q, query: "select i, i %% 2 as k, i / 10.0 as tenth from t where i >= $least"}
  result: {type: sql, query: "select k, sum(i) as total from t group by k order by k"}`, url))
	a, b, _ := c.startThree()
	a.run(fill)
	b.run(sums, "--set", "least=996")
	if got := a.result(sums); got != "k,total\n0,1994\n1,1996\n" {
		t.Errorf("the result is %q", got)
	}
}
