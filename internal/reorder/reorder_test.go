package reorder

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestBatchesComeOutInOrderWithinTheLimit(t *testing.T) {
	for seed := range uint64(20) {
		random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		batches, kept := make([]*vec.Batch, 30), testkit.AwkwardSchema().All()
		kept[seed%10] = false
		for i := range batches {
			batches[i] = testkit.AwkwardBatch(random, random.IntN(9)).Keep(kept)
			batches[i].Span = vec.Whole().Part(i, i == len(batches)-1)
		}
		// In every other round one batch is a section of unordered rows, so those after it wait for the end.
		early := len(batches)
		if seed%2 == 1 {
			batches[20].Span.To, early = nil, 21
		}

		b := New(dir)
		b.limit = 2000
		var got []*vec.Batch
		drain := func() {
			for {
				batch, err := b.Next()
				if err != nil {
					t.Fatal(err)
				} else if batch == nil {
					return
				}
				got = append(got, batch)
			}
		}
		for _, i := range random.Perm(len(batches)) {
			if err := b.Add(batches[i]); err != nil {
				t.Fatal(err)
			}
			if drain(); b.held > b.limit+500 { // empty batches are never spilled
				t.Fatalf("seed %d: %d bytes are held", seed, b.held)
			}
		}
		if len(got) != early || b.spill.size == 0 {
			t.Errorf("seed %d: %d batches came before the end, want %d; %d bytes were spilled", seed, len(got), early, b.spill.size)
		}
		b.End()
		drain()
		b.Close()
		if left, _ := os.ReadDir(dir); !slices.Equal(testkit.Rows(got...), testkit.Rows(batches...)) || len(left) > 0 {
			t.Errorf("seed %d: other rows came out, or %v was left", seed, left)
		}
	}
}
