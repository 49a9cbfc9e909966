//go:build unix

package clustertest

import (
	"encoding/csv"
	"math/big"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

var publicJobs = []string{"busiest-states", "customers", "warm-hours"}

func publicJob(t *testing.T, name string) string {
	t.Helper()
	return testkit.Shared(t, "workflows/"+name+".yaml")
}

// wantPublicAnswer compares CSV with a job's expected answer, however either spells its numbers.
func wantPublicAnswer(t *testing.T, name, got string) {
	t.Helper()
	canonical := func(text string) string {
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		must(t, err)
		var out strings.Builder
		for _, row := range rows {
			for i, cell := range row {
				if number, ok := new(big.Rat).SetString(cell); ok {
					row[i] = number.RatString()
				}
			}
			out.WriteString(strings.Join(row, "|") + "\n")
		}
		return out.String()
	}
	want, err := os.ReadFile(testkit.Shared(t, "workflows/"+name+".expected.csv"))
	must(t, err)
	wantText(t, name, canonical(got), canonical(string(want)))
}

// usePostgres gives the cluster a new catalog on the test server.
func (c *cluster) usePostgres() {
	c.t.Helper()
	c.catalog = testkit.Postgres(c.t)
	address, err := url.Parse(c.catalog)
	must(c.t, err)
	if password, _ := address.User.Password(); password != "" {
		c.hidden = append(c.hidden, password)
	}
}

// useS3 gives the cluster a new warehouse on the test server. The test cannot be a parallel one.
func (c *cluster) useS3() {
	c.t.Helper()
	c.warehouse = testkit.S3(c.t)
	c.passS3Variables()
}

// passS3Variables has the cluster's processes use the server that the test does.
func (c *cluster) passS3Variables() {
	for _, name := range []string{"AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		c.user = c.with(name + "=" + os.Getenv(name))
	}
	c.hidden = append(c.hidden, os.Getenv("AWS_SECRET_ACCESS_KEY"))
}

func TestThreeNodesOnAFolderAndSQLite(t *testing.T) {
	t.Parallel()
	checkAnswersAndReuse(t, newCluster(t))
}

func TestThreeNodesOnS3AndPostgres(t *testing.T) {
	c := newCluster(t)
	c.useS3()
	c.usePostgres()
	checkAnswersAndReuse(t, c)
}

// checkAnswersAndReuse passes one warehouse from one node to three, and back.
func checkAnswersAndReuse(t *testing.T, c *cluster) {
	alone := func(args ...string) *process { return c.spawn(append(args, c.storageFlags()...)...) }
	states := publicJob(t, "busiest-states")
	completed(alone("run", states, "--json"))

	a, b, third := c.startThree()
	a.run(states).wantAllReused(t)
	wantPublicAnswer(t, "busiest-states", b.result(states))
	// Three nodes now compute from what one saved.
	partly := b.run(states, "--force", "located")
	partly.wantNodes(t, "located/probe", "a", "b", "c")
	if status := partly.step(t, "routes").Status; status != "skipped" {
		t.Errorf("the saved source is %s", status)
	}
	wantPublicAnswer(t, "busiest-states", b.result(states))
	third.command("cache", "evict", states).wantExit(0)

	nodes := []*node{a, b, third}
	for i, name := range publicJobs {
		file, n, other := publicJob(t, name), nodes[i], nodes[(i+1)%len(nodes)]
		first := n.run(file)
		if !slices.Equal(first.nodes(), []string{"a", "b", "c"}) || slices.ContainsFunc(first.Steps, func(s step) bool { return s.Status != "retained" }) {
			t.Errorf("%s did not run whole on all nodes: %+v", name, first.Steps)
		}
		wantPublicAnswer(t, name, other.result(file))
		other.run(file).wantAllReused(t)
	}
	for _, n := range nodes {
		if n.metric("reprise_data_sent_bytes_total") == 0 {
			t.Errorf("node %s sent no batch", n.name)
		}
	}
	for _, n := range nodes {
		n.kill()
	}

	for _, name := range publicJobs {
		file := publicJob(t, name)
		completed(alone("run", file, "--json")).wantAllReused(t)
		wantPublicAnswer(t, name, alone("show", file, "result", "--format", "csv").wantExit(0))
	}
	// One node now computes from what three saved.
	if r := completed(alone("run", states, "--json", "--force", "busy")); r.step(t, "by_state/final").Status != "skipped" || r.WorkersStarted == 0 {
		t.Errorf("one node did not start from the saved aggregate: %+v", r.Steps)
	}
	wantPublicAnswer(t, "busiest-states", alone("show", states, "result", "--format", "csv").wantExit(0))
}
