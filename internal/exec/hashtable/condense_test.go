package hashtable

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestRememberedEntriesGiveTheGroupsOfPlainText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	coded, plain := NewGroups([]vec.Type{vec.Text}), NewGroups([]vec.Type{vec.Text})
	entries := vec.New(vec.Text, 0)
	for range 300 {
		entries.AppendBytes([]byte{'a' + byte(random.IntN(20)), 'a' + byte(random.IntN(20))})
	}
	for batch := range 200 {
		switch random.IntN(10) {
		case 0: // other text at the same offsets
			entries = &vec.Vector{Type: vec.Text, Len: entries.Len, Offsets: entries.Offsets, Bytes: slices.Clone(entries.Bytes)}
			slices.Reverse(entries.Bytes)
		case 1:
			coded.Clear()
			plain.Clear()
		}
		key := entries.Refer(make([]int32, 50))
		key.Nulls = make([]bool, key.Len)
		for row := range key.Len {
			key.Codes[row], key.Nulls[row] = random.Int32N(int32(entries.Len)), random.IntN(20) == 0
		}
		got, _ := coded.Assign([]*vec.Vector{key}, key.Len)
		if want, _ := plain.Assign([]*vec.Vector{key.Plain()}, key.Len); !slices.Equal(got, want) {
			t.Fatalf("batch %d has the groups %v, want %v", batch, got, want)
		}
	}
}
