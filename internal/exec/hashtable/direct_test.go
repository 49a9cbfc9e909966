package hashtable

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// drawKeys returns a batch of keys in a range, in either order or in none. A few batches have a null or a far key.
func drawKeys(random *rand.Rand, least, width int64) *vec.Vector {
	key := vec.New(vec.Int, 1+random.IntN(2000))
	start, step := random.Int64N(width), random.Int64N(7)-3
	for i := range key.Ints {
		key.Ints[i] = least + start + step*int64(i/2)
		if step == 0 {
			key.Ints[i] = least + random.Int64N(width)
		}
	}
	switch row := random.IntN(key.Len); random.IntN(40) {
	case 0:
		key.Nulls = make([]bool, key.Len)
		key.Nulls[row] = true
	case 1:
		key.Ints[row] = int64(random.Uint64())
	case 2, 3:
		key.Ints[row] -= 1 << random.IntN(28)
	}
	return key
}

func TestGroupsMoveBetweenDirectAndHashedTables(t *testing.T) {
	type keyValue struct {
		value int64
		null  bool
	}
	valueAt := func(v *vec.Vector, row int) keyValue {
		return keyValue{v.Ints[row] * int64(vec.Bit(!v.IsNull(row))), v.IsNull(row)}
	}
	entered, left := 0, 0
	for seed := range uint64(240) {
		random := rand.New(rand.NewPCG(seed, 0))
		least := []int64{-5000, math.MinInt64 + 1000, math.MaxInt64 - 20_000}[seed%3] // the last two wrap at times
		width := int64(1) << (8 + random.IntN(10))
		g := NewGroups([]vec.Type{vec.Int})
		want := map[keyValue]int32{}
		for range 12 {
			key := drawKeys(random, least, width)
			found, _ := g.Find([]*vec.Vector{key}, key.Len)
			for row, id := range found {
				if known, ok := want[valueAt(key, row)]; ok && id != known || !ok && id != -1 {
					t.Fatalf("seed %d: %v was found as group %d", seed, valueAt(key, row), id)
				}
			}
			wasDirect := g.direct != nil
			ids, err := g.Assign([]*vec.Vector{key}, key.Len)
			if err != nil {
				t.Fatal(err)
			}
			for row, id := range ids {
				want[valueAt(key, row)] = id
				if got := valueAt(g.Keys[0], int(id)); got != valueAt(key, row) {
					t.Fatalf("seed %d: %v went to the group %v", seed, valueAt(key, row), got)
				}
			}
			if g.Len != len(want) {
				t.Fatalf("seed %d: %d groups, want %d", seed, g.Len, len(want))
			}
			if g.direct != nil && g.direct.size() > 2*directBytes*(g.Len+2000) {
				t.Fatalf("seed %d: %d groups take %d bytes", seed, g.Len, g.direct.size())
			}
			entered += vec.Bit(!wasDirect && g.direct != nil && g.Len > key.Len)
			left += vec.Bit(wasDirect && g.direct == nil)
		}
	}
	if entered < 10 || left < 10 {
		t.Errorf("groups moved to a direct table %d times, and from one %d times", entered, left)
	}
}

func TestOnlyKeysThatKeepToASmallRangeAreSettled(t *testing.T) {
	for _, c := range []struct {
		width, step int64
		settled     bool
	}{{100_000, 7919, true}, {100_000_000, 1, false}, {1_000_000, 7919, false}} {
		g := NewGroups([]vec.Type{vec.Int})
		key := vec.New(vec.Int, 8192)
		for batch := range 40 {
			for i := range key.Ints {
				key.Ints[i] = int64(batch*key.Len+i) * c.step % c.width
			}
			if _, err := g.Assign([]*vec.Vector{key}, key.Len); err != nil {
				t.Fatal(err)
			}
		}
		if g.direct == nil || g.Settled() != c.settled {
			t.Errorf("%+v: the table is direct: %t, and settled: %t", c, g.direct != nil, g.Settled())
		}
	}
}
