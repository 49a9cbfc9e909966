package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

func TestRowGroupsAreSkippedOnlyWhenNothingNeedsThem(t *testing.T) {
	// The file has two row groups, and all that the filter wants is in the second.
	const rows, lastGroup = 1<<17 + 10, 10
	maker := newProject(t, fmt.Sprintf(`
		n: {type: range, count: %d}
		out: {type: write_parquet, input: n, path: n.parquet}`, rows))
	maker.run()
	const few = "few: {type: filter, input: all, where: i >= 131080}"
	for _, c := range []struct {
		name, source, others string
		read                 int64
	}{
		{name: "a filter alone", read: lastGroup},
		{name: "two filters", others: "none: {type: filter, input: all, where: i < 0}", read: lastGroup},
		{name: "a filter that wants the rest", others: "first: {type: filter, input: all, where: i = 0}", read: rows},
		{name: "viewed", source: ", view: true", read: rows},
		{name: "saved", source: ", save: true", read: rows},
		{name: "a second consumer", others: "total: {type: aggregate, input: all, columns: {n: count(*)}}", read: rows},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := fmt.Sprintf("all: {type: read_parquet, path: %q%s}", maker.path("n.parquet"), c.source)
			p := newProject(t, strings.Join([]string{source, few, c.others}, "\n"))
			report := p.runWith(client.Options{Workers: 2})
			p.wantRows("few", "i 131080 131081")
			if got := p.step(report, "all").Outputs[0].Rows; *got != c.read {
				t.Errorf("the reader gave %d rows, want %d", *got, c.read)
			}
		})
	}
}
