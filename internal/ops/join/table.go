package join

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/vec"
)

// stretchRows is how many of a table's rows a worker indexes, or looks through, in one piece of work.
const stretchRows = 16 << 10

// narrowBytes is the weight up to which a whole batch of rows stays small, so that a probe need not look each one up.
const narrowBytes = 256

// table is right rows in memory. One worker fills it; any number may then index it, and probe it after that.
type table struct {
	rows   *vec.Batch
	index  *hashtable.Index
	ranges *rowsort.Intervals
	// matched is nil unless the join sweeps.
	matched *hashtable.Marks
	// indexed and swept count the rows that workers have taken on.
	indexed, swept atomic.Int64
	// wide says that some row weighs more than narrowBytes.
	wide atomic.Bool
	// lends marks the columns of text that the probe's batches may refer to, in place of holding copies. It is nil if none.
	lends vec.Columns
	// hazardous says that one of the probe's hazards fails for some row.
	hazardous atomic.Bool
}

// tableBytes returns the memory that a table of so many rows takes, with the room that its columns may have grown into.
func (j *join) tableBytes(rows, size int) int {
	rowBytes := hashtable.IndexRowBytes
	if j.ranges != nil {
		rowBytes += rowsort.IntervalBytes
	}
	if j.sweeps() && !j.pairs {
		rowBytes += hashtable.SkipBytes
	}
	return 2*size + rowBytes*rows
}

// tooLong reports whether another large batch could outgrow an index's row numbers.
func tooLong(rows int) bool { return rows > hashtable.MaxRows/2 }

func (p *probe) newTable() *table {
	t := &table{rows: vec.Empty(p.right, p.rightColumns)}
	for _, key := range p.commonKeys.Types() {
		t.rows.Cols = append(t.rows.Cols, vec.New(key, 0))
	}
	return t
}

// seal ends the filling.
func (p *probe) seal(t *table) {
	if p.sweeps() {
		t.matched = hashtable.NewMarks(t.rows.Rows, !p.pairs)
	}
}

// beginWhole gives the table of all right rows its index, which is yet to be filled.
func (p *probe) beginWhole(t *table) error {
	begin := func(context.Context) error {
		size := p.tableBytes(t.rows.Rows, t.rows.Size())
		t.index = hashtable.NewDenseIndex(p.keysOf(t.rows), func(more int) bool { return p.claim.Fit(size + more) })
		if t.index == nil {
			p.claim.Fit(size)
			t.index = hashtable.NewIndex(p.keysOf(t.rows), t.rows.Rows)
		}
		return nil
	}
	if t.rows.Rows <= stretchRows {
		return begin(p.Context)
	}
	return p.Beside(begin)
}

// share calls do with the stretches of a table's rows that no other worker has taken from the counter.
func (p *probe) share(t *table, taken *atomic.Int64, do func(from, to int) error) error {
	for {
		from := int(taken.Add(stretchRows) - stretchRows)
		if from >= t.rows.Rows {
			return nil
		}
		if err := do(from, min(from+stretchRows, t.rows.Rows)); err != nil {
			return err
		}
		if err := p.Pause(); err != nil {
			return err
		}
	}
}

func (p *probe) index(t *table) error {
	return p.share(t, &t.indexed, func(from, to int) error {
		rows := t.rows.Slice(from, to)
		if t.index.Hashed() {
			t.index.Insert(from, p.hasher.Hash(p.keysOf(rows), rows.Rows))
		}
		if slices.Max(rows.Weights()) > narrowBytes {
			t.wide.Store(true)
		}
		if p.hazards != nil && p.anyFails(p.hazards.right, rows, rightColumn) {
			t.hazardous.Store(true)
		}
		return nil
	})
}

// hashes returns nil if the table has no use for them.
func (t *table) hashes(hasher *vec.Hasher, keys []*vec.Vector, n int) []uint64 {
	if !t.index.Hashed() {
		return nil
	}
	return hasher.Hash(keys, n)
}

// sweep gives the table's rows that the join wants on their own, once all left rows have been probed.
func (p *probe) sweep(t *table) error {
	if !p.sweeps() {
		return nil
	}
	return p.share(t, &t.swept, func(from, to int) error {
		var rows []int32
		for row := from; row < to; row++ {
			if t.matched.Has(int32(row)) == p.matchedRight {
				rows = append(rows, int32(row))
			}
		}
		return p.sendAlone(t.rows, rows, func(some picked) *vec.Batch { return p.combine(picked{}, some, p.Wanted[0]) })
	})
}
