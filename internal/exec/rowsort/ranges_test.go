package rowsort

import (
	"math/rand/v2"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestRangesHoldTheirShares(t *testing.T) {
	const batches, batchRows = 60, 1000
	shares := []int{1, 2, 1, 4}
	random := rand.New(rand.NewPCG(1, 1))
	for name, value := range map[string]func(i int64) int64{
		"random": func(int64) int64 { return random.Int64() }, "sorted": func(i int64) int64 { return i },
		"all equal": func(int64) int64 { return 7 }, "half equal": func(i int64) int64 { return i % 2 * i },
	} {
		for _, ordered := range []bool{true, false} {
			var all []*vec.Batch
			// One sample has far more rows than the other, so each of its own stands for more.
			samples := []*Sample{NewSample(2000, 1), NewSample(2000, 2)}
			for n := range batches {
				b := &vec.Batch{Cols: []*vec.Vector{vec.New(vec.Int, 0), vec.New(vec.Int, 0)}, Rows: batchRows}
				for i := range int64(batchRows) {
					b.Cols[0].AppendInt(value(int64(n)*batchRows + i))
					b.Cols[1].AppendInt(random.Int64())
				}
				if ordered {
					b.Span = vec.Whole().Part(n, n == batches-1)
				}
				all = append(all, b)
				samples[vec.Bit(n < batches/6)].Add(b, []Key{{Values: b.Cols[0], Descending: true}})
			}
			ranges, rows := NewRanges([]*vec.Batch{samples[0].Batch(), samples[1].Batch()}, shares), make([][]int32, len(shares))
			for _, b := range all {
				ranges.Divide(b, []Key{{Values: b.Cols[0], Descending: true}}, rows)
			}
			for r, share := range shares {
				if even := batches * batchRows * share / 8; len(rows[r]) < even*4/5 || len(rows[r]) > even*6/5 {
					t.Errorf("%s, ordered %v: range %d has %d rows, want about %d", name, ordered, r, len(rows[r]), even)
				}
			}
		}
	}
}
