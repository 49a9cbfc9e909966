package hashtable

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestDenseIndexFindsEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, least := range []int64{-70, math.MinInt64, math.MaxInt64 - 199} {
		for _, repeats := range []bool{false, true} {
			table, probe := vec.New(vec.Int, 100), vec.New(vec.Int, 400)
			for i, value := range random.Perm(200)[:table.Len] {
				table.Ints[i] = least + int64(value>>(2*vec.Bit(repeats)))
			}
			probe.Nulls = make([]bool, probe.Len)
			var want, got [][2]int32
			for i := range probe.Ints {
				probe.Ints[i], probe.Nulls[i] = least-100+int64(i), random.IntN(5) == 0 // it wraps at both ends
				for row, value := range table.Ints {
					if value == probe.Ints[i] && !probe.Nulls[i] {
						want = append(want, [2]int32{int32(i), int32(row)})
					}
				}
			}
			var c Cursor
			for c.Start(NewDenseIndex([]*vec.Vector{table}), []*vec.Vector{probe}, nil); !c.Done(); {
				left, right := c.Next(3)
				for i := range left {
					got = append(got, [2]int32{left[i], right[i]})
				}
			}
			slices.SortFunc(got, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
			if !slices.Equal(got, want) || len(want) == 0 {
				t.Errorf("from %d it found %v, want %v", least, got, want)
			}
		}
	}
	if NewDenseIndex([]*vec.Vector{{Type: vec.Int, Len: 2, Ints: []int64{math.MinInt64, math.MaxInt64}}}) != nil {
		t.Error("keys that are far apart got a dense index")
	}
}
