//go:build unix

package clustertest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// paidFlow writes a workflow that asks a service about each of some numbers, and returns its file.
func (c *cluster) paidFlow(service *testkit.Service, settings string) string {
	c.user = c.with("REPRISE_PYTHON=" + testkit.Python(c.t))
	c.file("project/ask.py", fmt.Sprintf(`
import http.client
def main(row):
    connection = http.client.HTTPConnection(%q)
    connection.request("GET", f"/?q={row['i']}")
    return {"n": int(connection.getresponse().read())}`, strings.TrimPrefix(service.URL, "http://")))
	return c.file("project/flow.yaml", `
name: paid
params: {rows: 60}
operators:
  rows: {type: range, count: $rows}
  result: {type: python, input: rows, file: ask.py, adds: {n: int}, `+settings+"}")
}

func TestThreeNodesShareTheirCallsAndOneRate(t *testing.T) {
	t.Parallel()
	checkSharedCalls(t, newCluster(t))
}

func TestThreeNodesShareTheirCallsOnS3(t *testing.T) {
	c := newCluster(t)
	c.useS3()
	c.usePostgres()
	checkSharedCalls(t, c)
}

func checkSharedCalls(t *testing.T, c *cluster) {
	service := testkit.NewService(t)
	const rate = 50
	file := c.paidFlow(service, fmt.Sprint("concurrency: 12, calls_per_second: ", rate))
	a, b, _ := c.startThree()
	began := time.Now()
	a.run(file).wantNodes(t, "result", "a", "b", "c")
	// However slow the machine is, no call may come before its turn.
	for i, at := range service.Times() {
		if at.Sub(began) < time.Duration(i)*time.Second/rate {
			t.Fatalf("call %d came after %v", i, at.Sub(began))
		}
	}
	if got := service.Take(); len(got) != 60 || service.MostAtOnce() > 12 {
		t.Errorf("%d calls were made, %d of them at once", len(got), service.MostAtOnce())
	}
	before := a.result(file)
	b.run(file, "--set", "rows=62")
	if got := service.Take(); !slices.Equal(got, []string{"60", "61"}) || !strings.HasPrefix(b.result(file), before) {
		t.Errorf("two more rows cost the calls %q, or changed the others", got)
	}
}

func TestCallsOutlastALostNode(t *testing.T) {
	t.Parallel()
	c, service := newCluster(t), testkit.NewService(t)
	file := c.paidFlow(service, "concurrency: 3")
	a, b, _ := c.startThree()
	held, release := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(held) })
	service.Before(func(_ string, answered int) bool {
		if answered >= 40 {
			hold()
			<-release
		}
		return true
	})
	running := a.command("run", file, "--json")
	<-held
	eventually(t, func() error {
		type listed struct {
			Port string
			Rows int
		}
		all := decode[[]listed](a.command("cache", "ls", file, "--json"), 0)
		if !slices.ContainsFunc(all, func(l listed) bool { return l.Port == "result.calls" && l.Rows >= 40 }) {
			return fmt.Errorf("the cache has %v", all)
		}
		return nil
	})
	b.kill()
	close(release)
	if r := completed(running); r.Restarts == 0 {
		t.Error("no region started again")
	}
	if got := service.Take(); len(got) > 60+3 || strings.Count(a.result(file), "\n") != 61 {
		t.Errorf("60 rows took %d calls, of which three were under way", len(got))
	}
}
