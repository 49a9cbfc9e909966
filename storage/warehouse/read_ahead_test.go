package warehouse

import (
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// The server answers no request for a batch until it has them all.
func TestBatchesAreAskedForTogether(t *testing.T) {
	const batches = 8
	root := testkit.S3(t)
	asked := testkit.GatherS3(t, batches)
	w, _ := stored(t, root, batches)
	if rows := readPinned(t, w); rows != 3*batches || asked.Load() != batches {
		t.Errorf("%d rows took %d requests", rows, asked.Load())
	}
}

func TestReadingAheadStaysWithinTheBudget(t *testing.T) {
	w, _ := stored(t, testkit.S3(t), 12)
	r, err := w.OpenPinned(someLocation)
	must(t, err)
	defer r.Close()
	allowed := 3 * r.Batches[0].Length
	budget := spill.NewBudget(8 * allowed)
	r.ReadRangeAhead(0, len(r.Batches), spill.NewSpace(budget, t.TempDir(), 1))
	var most int64
	for i := range r.Batches {
		_, err := r.Batch(i, r.Schema.All())
		must(t, err)
		most = max(most, budget.Held())
	}
	if most == 0 || most > allowed || budget.Held() != 0 {
		t.Errorf("it held up to %d bytes of %d, and %d at the end", most, allowed, budget.Held())
	}
}
