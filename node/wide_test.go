package node_test

import (
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Each case makes 20 MB of 400 wide rows, mostly from an input whose average row is narrow.
func TestWideRowsComeInSmallBatches(t *testing.T) {
	t.Parallel()
	const sources = `
		few: {type: range, count: 400}
		many: {type: range, count: 40000}
		one_wide: {type: derive, input: many, columns: {t: "if(i = 9000, repeat('word ', 10000), '')", k: i = 9000}}
		some_wide: {type: derive, input: many, columns: {t: "if(i % 100 = 0, repeat('word ', 10000), '')"}}
		words: {type: derive, input: one_wide, columns: {w: "string_split(t[1:1999], ' ')"}}
		keys: {type: derive, input: few, columns: {k: true}}
		seen: {type: hook, input: wide}
		total: {type: aggregate, input: seen, columns: {n: sum(length(t))}}
		wide: {type: `
	for name, c := range map[string]struct {
		settings string
		memory   int64
	}{
		"derive":   {settings: `derive, input: few, columns: {t: "repeat((i % 10)::text, 50000)"}`},
		"constant": {settings: `derive, input: few, columns: {t: "repeat('x', 50000)"}`},
		"join":     {settings: "join, left: keys, right: one_wide, keys: k, suffix: _2"},
		"explode":  {settings: "explode, input: words, column: w"},
		"sort":     {settings: "sort, input: some_wide, by: length(t)"},
		"merge":    {settings: "sort, input: some_wide, by: length(t)", memory: 8 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, sources+c.settings+"}")
			p.hooks.see = func(b *vec.Batch) {
				if size := b.Cols[len(b.Cols)-1].Plain().Size(); max(size, b.Size()) > 2*vec.BatchBytes {
					t.Errorf("a batch of %d rows has %d bytes", b.Rows, max(size, b.Size()))
				}
			}
			p.runWith(client.Options{Workers: 2, Memory: c.memory, Until: []string{"total"}})
			p.wantRows("total", "n 20000000")
		})
	}
}
