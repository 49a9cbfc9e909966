package rowsort

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestThresholdPassesTheFirstRowsAndTheirTies(t *testing.T) {
	const rows = 300
	random := rand.New(rand.NewPCG(3, 4))
	for _, values := range append(testkit.AwkwardBatch(random, rows).Cols, similarTexts(random, rows)) {
		for options := range 16 {
			key := Key{Values: values, Descending: options&1 != 0, NullsFirst: options&2 != 0}
			k := []int{1, 7, 100, rows + 1}[options>>2]
			threshold := NewThreshold(k)
			var admitted []int32
			for from, to := range vec.Stretches(rows, 41) {
				part := key
				part.Values = values.Slice(from, to)
				for _, row := range threshold.Admit(part, to-from, nil) {
					admitted = append(admitted, int32(from)+row)
				}
			}

			leading := func(row int) []byte {
				encoded := key.encode(nil, row, headSize)
				if key.order().isText() {
					return encoded
				}
				return append(encoded, make([]byte, prefixSize)...)[:prefixSize]
			}
			var want []int32
			for row := range rows {
				own := leading(row)
				before := 0
				for other := range rows {
					before += vec.Bit(bytes.Compare(leading(other), own) < 0)
				}
				if before < k {
					want = append(want, int32(row))
				}
			}
			if got := threshold.Unbeaten(key, rows, nil); !slices.Equal(got, want) {
				t.Fatalf("%s with options %d: rows %v are unbeaten, want %v", values.Type, options, got, want)
			}
			if slices.ContainsFunc(want, func(row int32) bool { return !slices.Contains(admitted, row) }) {
				t.Fatalf("%s with options %d: rows %v were admitted, want all of %v", values.Type, options, admitted, want)
			}
		}
	}
}
