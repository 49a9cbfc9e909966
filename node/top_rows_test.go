package node_test

import (
	"fmt"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// topRows is enough for a sort to keep only its first rows, and for a reader to be far from its end when the sort has a bound.
const topRows = 400_000

func TestSortUnderALimitTellsItsReaderItsBound(t *testing.T) {
	t.Parallel()
	maker := newProject(t, fmt.Sprintf(`
		n: {type: range, count: %d}
		d: {type: derive, input: n, columns: {x: i * 7919 %% 100003 / 4, few: i %% 50, gaps: "nullif(i * 31 %% 997, 0)", t: "(i * 7919 %% 5003)::text"}}
		out: {type: write_parquet, input: d, path: n.parquet}`, topRows))
	maker.run()
	for _, c := range []struct {
		by      string
		thinned bool
	}{
		{"x desc", true},
		{"i", true},
		{"[few, x desc]", true},
		{"few desc", true},
		{"gaps desc nulls first", true},
		{"t", true},
		{"x + 1", false},
		{"[x, t::int]", false},
	} {
		p := newProject(t, fmt.Sprintf(`
			all: {type: read_parquet, path: %q}
			sorted: {type: sort, input: all, by: %s, view: true}
			result: {type: limit, input: sorted, count: 500}`, maker.path("n.parquet"), c.by))
		options := client.Options{Workers: 2, NoCache: true}
		p.runWith(options)
		want := p.lines("result", true)
		p.change(", view: true", "")
		read := *p.step(p.runWith(options), "all").Outputs[0].Rows
		p.wantLines("result", true, want)
		if read < topRows != c.thinned {
			t.Errorf("by %s: the reader gave %d rows", c.by, read)
		}
	}
}
