package csvfile

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
)

func numbered(from, to int) string {
	var text strings.Builder
	text.WriteString("n,note\n")
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "%d,\"line\nbreak\"\n", i)
	}
	return text.String()
}

func bindWithStash(t *testing.T, s *readSettings, stash *spill.Stash) ops.Step {
	b, problems := binder(t.Context(), memory{})
	b.Stash = stash
	o, _ := s.options(b)
	o.PartSize = 100
	steps := s.bindWith(b, o)
	must(t, *problems)
	if rows := b.Properties.Estimate(nil); rows != 600 {
		t.Errorf("the estimate is %v rows", rows)
	}
	return steps[0]
}

func wantNumbered(t *testing.T, step ops.Step, period int) {
	t.Helper()
	got, err := texttest.Read(t, step, 4, 3)
	must(t, err)
	for i, n := range got.Cols[0].Ints {
		if n != int64(i%period) || got.Rows != 600 {
			t.Fatalf("row %d of %d is %d", i, got.Rows, n)
		}
	}
}

func TestPackedFilesAreReadWhateverTheStashHolds(t *testing.T) {
	for name, c := range map[string]struct {
		contents []string
		period   int
		together bool
	}{
		"one":        {[]string{packed(numbered(0, 600))}, 600, true},
		"one larger": {[]string{numbered(0, 50), packed(numbered(50, 550)), packed(numbered(550, 600))}, 600, true},
		"equal":      {[]string{packed(numbered(0, 300)), packed(numbered(0, 300))}, 300, false},
	} {
		for _, limit := range []int64{1, 10_000, 1 << 20} {
			t.Run(fmt.Sprint(name, limit), func(t *testing.T) {
				budget := spill.NewBudget(limit)
				step := bindWithStash(t, holding(t, c.contents...), spill.NewStash(budget.ForStashes(), 0))
				if held := budget.Held(); held > limit/4 || step.Together != c.together {
					t.Errorf("%d bytes are held, and Together is %t", held, step.Together)
				}
				wantNumbered(t, step, c.period)
				if held := budget.Held(); held != 0 {
					t.Errorf("%d bytes are still held", held)
				}
				wantNumbered(t, step, c.period) // as a region that starts again does
			})
		}
	}
}

func TestPackedFileIsUnpackedOnce(t *testing.T) {
	s := holding(t, packed(numbered(0, 600)))
	step := bindWithStash(t, s, spill.NewStash(spill.NewBudget(1<<20), 0))
	must(t, os.Remove(s.Path.List[0].Path))
	wantNumbered(t, step, 600)
	_, err := texttest.Read(t, step, 4, 3)
	wantError(t, err, "1.csv changed")
}
