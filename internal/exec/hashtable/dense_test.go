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
		for variant := range 8 {
			repeats, sparse, nulls := variant&1 != 0, variant&2 != 0, variant&4 != 0
			table, probe := vec.New(vec.Int, 100-90*vec.Bit(sparse)), vec.New(vec.Int, 400)
			for i, value := range random.Perm(200)[:table.Len] {
				table.Ints[i] = least + int64(value>>(2*vec.Bit(repeats)))
			}
			probe.Nulls = make([]bool, probe.Len)
			var want, got [][2]int32
			for i := range probe.Ints {
				probe.Ints[i], probe.Nulls[i] = least-100+int64(i), nulls && random.IntN(5) == 0 // it wraps at both ends
				for row, value := range table.Ints {
					if value == probe.Ints[i] && !probe.Nulls[i] {
						want = append(want, [2]int32{int32(i), int32(row)})
					}
				}
			}
			if !nulls {
				probe.Nulls = nil
			}
			var c Cursor
			for c.Start(NewDenseIndex([]*vec.Vector{table}, nil), []*vec.Vector{probe}, nil); !c.Done(); {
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
}

func TestSparserKeysNeedAGrant(t *testing.T) {
	const rows = 200_000
	for _, c := range []struct {
		apart                  int64
		granted, asks, isDense bool
	}{{60, false, false, true}, {200, true, true, true}, {200, false, true, false}, {300, true, false, false}, {math.MaxInt64 / rows * 2, true, false, false}} {
		keys, asked := vec.New(vec.Int, rows), 0
		for i := range keys.Ints {
			keys.Ints[i] = math.MinInt64 + int64(i)*c.apart
		}
		x := NewDenseIndex([]*vec.Vector{keys}, func(bytes int) bool { asked = bytes; return c.granted })
		if (x != nil) != c.isDense || (asked > 0) != c.asks {
			t.Errorf("%+v: it asked for %d bytes, and gave an index: %t", c, asked, x != nil)
		} else if x != nil && 8*len(x.dense.bits)+4*len(x.dense.before)+8*rows > rows*IndexRowBytes+asked {
			t.Errorf("%+v: the index is larger than its claim", c)
		}
	}
}
