//go:build unix

package clustertest

import (
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestAClusterReadsOneDownloadOfAURL(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t)
	site.Put("/a.csv", "n\n"+strings.Repeat("1\n2\n", 1_000_000))
	c := newCluster(t)
	file := c.file("project/f.yaml", `name: urls
operators:
  a: {type: read_csv, path: [`+site.URL+`/a.csv, `+site.URL+`/a.csv]}
  result: {type: aggregate, input: a, columns: {total: sum(n)}}`)
	shared := c.user
	c.user = shared.with("REPRISE_DOWNLOADS=" + t.TempDir())
	a := c.start("a")
	c.user = shared.with("REPRISE_DOWNLOADS=" + t.TempDir())
	b := c.start("b", "--join", a.address)
	a.awaitMembers("a", "b")
	a.run(file)
	if got := b.result(file); got != "total\n6000000\n" {
		t.Errorf("the result is %q", got)
	}
	if requests, _ := site.Take(); requests != 1 {
		t.Errorf("%d requests", requests)
	}
}
