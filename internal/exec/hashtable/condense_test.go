package hashtable

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestRememberedNumbersGiveTheGroupsOfPlainText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	types, low := []vec.Type{vec.Text, vec.Int, vec.Boolean}, int64(0)
	coded, plain := NewGroups(types), NewGroups(types)
	entries := vec.New(vec.Text, 0)
	for range 30 {
		entries.AppendBytes([]byte{'a' + byte(random.IntN(6)), 'a' + byte(random.IntN(6))})
	}
	condensed := 0
	for batch := range 200 {
		switch random.IntN(10) {
		case 0: // other text at the same offsets
			entries = &vec.Vector{Type: vec.Text, Len: entries.Len, Offsets: entries.Offsets, Bytes: slices.Clone(entries.Bytes)}
			slices.Reverse(entries.Bytes)
		case 1:
			coded.Clear()
			plain.Clear()
		case 2:
			low = []int64{low + 1, low - 2, math.MinInt64, math.MaxInt64 - 3, 0}[random.IntN(5)]
		}
		key := entries.Refer(make([]int32, 200))
		number, flag := vec.New(vec.Int, key.Len), vec.New(vec.Boolean, key.Len)
		key.Nulls, number.Nulls = make([]bool, key.Len), make([]bool, key.Len)
		for row := range key.Len {
			key.Codes[row], key.Nulls[row] = random.Int32N(int32(entries.Len)), random.IntN(20) == 0
			number.Ints[row], number.Nulls[row], flag.Bools[row] = low+random.Int64N(4), random.IntN(20) == 0, random.IntN(2) == 0
		}
		got, _ := coded.Assign([]*vec.Vector{key, number, flag}, key.Len)
		if want, _ := plain.Assign([]*vec.Vector{key.Plain(), number, flag}, key.Len); !slices.Equal(got, want) {
			t.Fatalf("batch %d has the groups %v, want %v", batch, got, want)
		}
		condensed += vec.Bit(coded.condenser.digits != nil)
	}
	if condensed < 150 {
		t.Errorf("only %d batches were condensed", condensed)
	}
}
