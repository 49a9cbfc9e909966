//go:build unix

package clustertest

import "testing"

// badRowWorkflow cannot compute one row in every thousand from 100,000 on, so each node meets some.
const badRowWorkflow = `
name: bad-row
params: {count: 2}
operators:
  ids:    {type: range, count: 1000000000000}
  bad:    {type: derive, input: ids, columns: {i: "if(i >= 100000 and i % 1000 = 0, 'x', i::text)::int"}}
  result: {type: limit, input: bad, offset: 99998, count: $count}
`

func TestABadRowCrossesNodesToItsLimit(t *testing.T) {
	t.Parallel()
	a, b, _ := newCluster(t).startThree()
	file := a.user.file("bad-row.yaml", badRowWorkflow)
	a.run(file).wantNodes(t, "bad", "a", "b", "c")
	wantText(t, "the result", b.result(file), "i\n99998\n99999\n")
	a.command("run", file, "--set", "count=3").wantComplaint("operator bad: on node ", "column i: cannot cast 'x' to int")
}
