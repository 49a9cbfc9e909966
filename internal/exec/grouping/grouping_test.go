package grouping

import (
	"math/rand/v2"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestRowsOfAGroupMeetInOneRoundAndInOrder(t *testing.T) {
	const batchRows, batches = 8192, 150
	for name, c := range map[string]struct {
		memory int64
		// key gives that of a row.
		key                func(random *rand.Rand, row int) int
		holdsAtEnd, spills bool
	}{
		"few repeats": {1 << 30, func(r *rand.Rand, _ int) int { return r.IntN(2_000_000) }, true, false},
		"many repeats of late keys": {1 << 30, func(r *rand.Rand, row int) int {
			if row < 250_000 {
				return row
			}
			return -r.IntN(1000)
		}, false, false},
		"too little memory": {32 << 20, func(_ *rand.Rand, row int) int { return row }, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A row has its key, how many earlier rows had that, and a mark that is blank in most batches.
			schema := vec.Schema{{Type: vec.Int}, {Type: vec.Int}, {Type: vec.Int}}
			space, random, counts := testkit.Space(t, c.memory, 1), rand.New(rand.NewPCG(1, 2)), map[int]int64{}
			seen, marks := 0, 0
			table := New(space, func() error { return nil }, schema, []int{0}, Repeats(func(b *vec.Batch, earlier []uint64) error {
				for row, count := range earlier {
					if b.Cols[1].Ints[row] != int64(count) || !b.Cols[2].IsNull(row) && b.Cols[2].Ints[row] != b.Cols[0].Ints[row] {
						t.Fatalf("key %d came as its group's row %d, and not %d", b.Cols[0].Ints[row], count, b.Cols[1].Ints[row])
					}
					marks += vec.Bit(!b.Cols[2].IsNull(row))
				}
				seen += b.Rows
				return nil
			}))
			for batch := range batches {
				b := &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Int, batchRows), vec.New(vec.Int, batchRows), vec.Blank(vec.Int, batchRows)}, Rows: batchRows}
				for row := range batchRows {
					key := c.key(random, batch*batchRows+row)
					b.Cols[0].Ints[row], b.Cols[1].Ints[row] = int64(vec.Scramble(uint64(key))), counts[key]
					counts[key]++
				}
				if batch%15 == 0 {
					b.Cols[2] = b.Cols[0]
				}
				if err := table.Add(b); err != nil {
					t.Fatal(err)
				}
			}
			if !table.hasHeld || table.held != nil != c.holdsAtEnd {
				t.Errorf("it has held rows: %t; it still does: %t", table.hasHeld, table.held != nil)
			}
			if err := table.Finish(); err != nil || seen != batches*batchRows || marks != seen/15 || space.Written() > 0 != c.spills {
				t.Errorf("%d rows had %d marks, and %d bytes were spilled: %v", seen, marks, space.Written(), err)
			}
		})
	}
}
