package vec

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPickedEntriesAreCopiedAndComparedWhole(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		text, longest := New(Text, 0), 1+random.IntN(50)
		for range 1 + random.IntN([]int{20, 30_000}[Bit(seed%50 == 0)]) {
			value := bytes.Repeat([]byte{'a'}, random.IntN(longest))
			if len(value) > 0 && random.IntN(2) == 0 {
				value[random.IntN(len(value))] = 0
			}
			text.AppendBytes(value)
		}
		var rows, others, want []int32
		for p := range 1200 {
			rows, others = append(rows, random.Int32N(int32(text.Len))), append(others, random.Int32N(int32(text.Len)))
			if !bytes.Equal(text.At(int(rows[p])), text.At(int(others[p]))) {
				want = append(want, int32(p))
			}
		}
		gathered := text.Gather(rows)
		for p, row := range rows {
			if !bytes.Equal(gathered.At(p), text.At(int(row))) {
				t.Fatalf("seed %d: row %d is %q, want %q", seed, p, gathered.At(p), text.At(int(row)))
			}
		}
		for _, a := range []*Vector{gathered, text.Refer(rows)} {
			if got := Mismatches(nil, a, Sequence(nil, len(rows)), text, others); !slices.Equal(got, want) {
				t.Fatalf("seed %d: the mismatches are %v, want %v", seed, got, want)
			}
		}
	}
}
