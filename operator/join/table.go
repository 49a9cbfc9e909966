package join

import (
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/hashtable"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// insertRows is how many rows a worker indexes in one piece of work.
const insertRows = 16 << 10

// table is the right input, shared by a probe's workers. The first of them collects it, and all of them index it.
type table struct {
	workers int
	rows    *vec.Batch
	keys    []*vec.Vector

	collected, indexed operator.Barrier
	index              *hashtable.Index
	err                error
	claimed            atomic.Int64
}

func (t *table) add(batch *vec.Batch, keys []*vec.Vector) {
	t.rows.Append(batch)
	for k, key := range keys {
		t.keys[k].Append(key)
	}
}

// advance does one piece of the indexing. It returns Ready once the whole table can be probed.
func (t *table) advance(host operator.Host, hasher *vec.Hasher) (operator.State, error) {
	allocate := func() { t.index, t.err = hashtable.NewIndex(t.keys, t.rows.Rows) }
	if !t.collected.Pass(host, t.workers, allocate) {
		return operator.Waiting, nil
	}
	if t.err != nil {
		return operator.Ready, t.err
	}
	if from := int(t.claimed.Add(insertRows) - insertRows); from < t.rows.Rows {
		piece := (&vec.Batch{Cols: t.keys}).Slice(from, min(from+insertRows, t.rows.Rows))
		t.index.Insert(from, hasher.Hash(piece.Cols, piece.Rows))
		return operator.More, nil
	}
	if !t.indexed.Pass(host, t.workers, nil) {
		return operator.Waiting, nil
	}
	return operator.Ready, nil
}
