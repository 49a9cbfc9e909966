package warehouse

import (
	"context"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Digest stands for a result's rows, however they are divided into files and batches.
type Digest struct {
	Rows int64
	// Bag does not depend on the order of the rows, and Sequence does.
	Bag, Sequence uint64
}

// Digest reads some of the result's columns, one batch at a time.
func (r *Result) Digest(ctx context.Context, columns []int) (d Digest, err error) {
	var hasher vec.Hasher
	r.ReadRangeAhead(0, len(r.Batches), nil)
	for i := 0; i < len(r.Batches) && ctx.Err() == nil; i++ {
		batch, err := r.Batch(i, r.Schema.Marked(columns))
		if err != nil {
			return d, err
		}
		exact := make([]*vec.Vector, len(columns))
		for c, col := range batch.Pick(columns) {
			exact[c] = col.Ranks()
		}
		for _, hash := range hasher.Hash(exact, batch.Rows) {
			hash = vec.Scramble(hash)
			d.Bag += hash
			d.Sequence = vec.Scramble(d.Sequence+1) + hash
		}
		d.Rows += int64(batch.Rows)
	}
	return d, ctx.Err()
}
