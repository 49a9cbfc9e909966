package hashtable

import (
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

// runs returns a key of n rows, in runs of equal values.
func runs(n, length int) []*vec.Vector {
	key := vec.New(vec.Int, n)
	for i := range key.Ints {
		key.Ints[i] = int64(i / length)
	}
	return []*vec.Vector{key}
}

func TestMarkedRowsAreNotPairedOverAndOver(t *testing.T) {
	const n = 8192
	for _, length := range []int{1, 3, 90, n} {
		keys := runs(n, length)
		hashes := new(vec.Hasher).Hash(keys, n)
		hashed := NewIndex(keys, n)
		hashed.Insert(0, hashes)
		for _, index := range []*Index{hashed, NewDenseIndex(keys, nil)} {
			marks := NewMarks(n, true)
			pairs := 0
			var cursor Cursor
			for cursor.Start(index, keys, hashes); !cursor.Done(); {
				left, right := cursor.NextUnmarked(n, marks)
				for i := range left {
					if keys[0].Ints[left[i]] != keys[0].Ints[right[i]] {
						t.Fatalf("runs of %d: rows %d and %d were paired", length, left[i], right[i])
					}
				}
				pairs += len(right)
				marks.Set(right)
			}
			for row := range int32(n) {
				if !marks.Has(row) {
					t.Fatalf("runs of %d: row %d was in no pair", length, row)
				}
			}
			if pairs > 6*n {
				t.Errorf("runs of %d: %d pairs for %d rows", length, pairs, n)
			}
		}
	}
}
