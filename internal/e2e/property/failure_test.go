package property

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/workflow"
)

func TestRunsFailByTheWorkflowAndItsDataAlone(t *testing.T) {
	seen := &coverage{counts: map[string]int{}}
	t.Run("seed", func(t *testing.T) {
		for i := range testkit.Fewer(*seeds) {
			t.Run(fmt.Sprint(*first+i), func(t *testing.T) {
				t.Parallel()
				h := newHistory(t, *first+i, seen)
				sources := h.writeBadFiles(h.dice)
				for range 3 {
					h.playWithBadRows(h.fork(), sources)
				}
			})
		}
	})
	if testkit.Fewer(*seeds) >= defaultSeeds {
		seen.check(t)
	}
}

// playWithBadRows draws a workflow, and then edits and runs it in turn.
func (h *history) playWithBadRows(r *rand.Rand, sources []stage) {
	f := badFlow{sources: sources, endings: []uint64{r.Uint64(), r.Uint64()}[:1+r.IntN(2)]}
	for range 3 + r.IntN(5) {
		f.stages = append(f.stages, r.Uint64())
	}
	for range 5 {
		h.runWithBadRows(r, f.solve())
		if oneIn(r, 2) {
			f.stages[max(r.IntN(len(f.stages)), r.IntN(len(f.stages)))] = r.Uint64()
		} else {
			f.endings[r.IntN(len(f.endings))] = r.Uint64()
		}
	}
}

func (h *history) runWithBadRows(r *rand.Rand, want expected) {
	path := filepath.Join(h.dir, "bad.yaml")
	h.must(os.WriteFile(path, []byte(want.text), 0o600))
	w, err := workflow.Load(path)
	h.must(err)
	o := client.Options{Until: want.endings, Workers: 1 + r.IntN(4), BatchRows: pick(r, h.batchRows...), NoCache: oneIn(r, 5)}
	report, err := h.client.Run(h.Context(), w, o)
	badRow := err != nil && (strings.Contains(err.Error(), "cannot cast 'x' to int") || strings.Contains(err.Error(), "is not a valid int"))
	if badRow != want.fails || err != nil && !badRow {
		h.Fatalf("with %+v the error is %v, but that the run fails is %t, for\n%s", o, err, want.fails, want.text)
	}
	h.seen.note("a run that fails", want.fails)
	if want.fails {
		return
	}
	for i, ending := range want.endings {
		if _, rows := h.result(w, report, ending); !slices.EqualFunc(rows, want.rows[i], slices.Equal) {
			h.Fatalf("with %+v %s is %v, want %v, for\n%s", o, ending, rows, want.rows[i], want.text)
		}
	}
	h.seen.note("a bad row that fails no run", want.hasBadRow)
	h.seen.note("a bad row beside a cache read", want.hasBadRow && slices.ContainsFunc(report.Links, func(l client.Link) bool { return l.Status == "cache_read" }))
}
