//go:build unix

package clustertest

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// copiesWorkflow saves some dozens of batches in no order, and reads them again for each value of its parameter.
const copiesWorkflow = `
name: copies
params: {times: 1}
operators:
  numbers: {type: range, count: 600000}
  grouped: {type: aggregate, input: numbers, group_by: [i], columns: {n: count(*)}, save: true}
  result:  {type: aggregate, input: grouped, columns: {rows: sum(n), total: sum(i * $times)}}
`

func TestNodesReadFromS3OnlyWhatTheyLack(t *testing.T) {
	c := newCluster(t)
	c.warehouse = testkit.S3(t)
	var mutex sync.Mutex
	fetched := map[string]bool{}
	testkit.InterceptS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		var first, last int
		const leastBatch = 8 << 10 // more than a file's head or tail
		if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err == nil && last-first > leastBatch {
			mutex.Lock()
			fetched[fmt.Sprint(r.URL.Path, first)] = true
			mutex.Unlock()
		}
		server.ServeHTTP(w, r)
	})
	c.passS3Variables()
	file := c.file("copies.yaml", copiesWorkflow)
	times := 0
	// fetches runs the workflow with a new parameter, and returns how many different batches came from the server.
	fetches := func(n *node) int {
		t.Helper()
		times++
		n.run(file, "--set", fmt.Sprint("times=", times))
		if got, want := n.result(file), fmt.Sprintf("600000,%d\n", times*300000*599999); !strings.HasSuffix(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		mutex.Lock()
		defer mutex.Unlock()
		defer clear(fetched)
		return len(fetched)
	}

	c.usePostgres()
	a, b, third := c.startThree()
	first, again := fetches(a), fetches(a)
	d := c.start("d", "--join", a.address)
	joined := fetches(a)
	b.kill()
	a.awaitMembers("a", "c", "d")
	left := fetches(a)
	for _, n := range []*node{a, third, d} {
		n.kill()
	}
	all := fetches(c.start("alone", "--local-copy", "0"))
	t.Logf("of %d batches, %d were fetched at first, %d again, %d after a node joined and %d after one left", all, first, again, joined, left)
	if all < 12 || first > all/4 || again > 0 || joined == 0 || joined > all/2 || left > all/2 {
		t.Error("too many came from the server")
	}
}
