package warehouse

import (
	"bytes"
	"context"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowcodec"
	"github.com/reprise-flow/reprise/internal/vec"
)

// IsOrdered reports whether each of a result's rows has its own place in an order.
func (m *Manifest) IsOrdered() bool {
	return !slices.ContainsFunc(m.Batches, func(b Block) bool { return !b.Ordered })
}

// HasRowsOf reports whether two ordered results would have the same ExactDigest. It is quicker than computing those, and
// stops at the first difference. It begins where their checksums part, since that is where one is most likely.
func (r *Result) HasRowsOf(ctx context.Context, other *Result, of vec.Schema) (bool, error) {
	own, err := r.columnsOf(of)
	if err != nil {
		return false, err
	}
	others, err := other.columnsOf(of)
	if err != nil || r.Rows != other.Rows {
		return false, err
	}
	alike := 0
	for alike < min(len(r.Batches), len(other.Batches)) && r.Batches[alike].isLike(other.Batches[alike]) {
		alike++
	}
	same, err := sameRows(ctx, &cursor{Result: r, columns: own, next: alike, end: len(r.Batches)},
		&cursor{Result: other, columns: others, next: alike, end: len(other.Batches)})
	if !same {
		return false, err
	}
	return sameRows(ctx, &cursor{Result: r, columns: own, end: alike}, &cursor{Result: other, columns: others, end: alike})
}

func (b Block) isLike(other Block) bool { return b.Rows == other.Rows && b.Checksum == other.Checksum }

// cursor reads some columns of the batches from next up to end.
type cursor struct {
	*Result
	columns   []int
	next, end int
	// batch is the one before next, of which left rows have not been taken.
	batch *vec.Batch
	left  int
}

// fill reads on until there are rows left, or no more batches.
func (c *cursor) fill() (err error) {
	for ; c.left == 0 && c.next < c.end; c.next++ {
		if c.batch, err = c.Batch(c.next, c.Schema.Marked(c.columns)); err != nil {
			return err
		}
		c.left = c.batch.Rows
	}
	return nil
}

func (c *cursor) take(rows int) []*vec.Vector {
	from := c.batch.Rows - c.left
	c.left -= rows
	return c.batch.Slice(from, from+rows).Pick(c.columns)
}

func sameRows(ctx context.Context, a, b *cursor) (bool, error) {
	a.ReadRangeAhead(a.next, a.end, nil)
	b.ReadRangeAhead(b.next, b.end, nil)
	for {
		for _, err := range []error{ctx.Err(), a.fill(), b.fill()} {
			if err != nil {
				return false, err
			}
		}
		rows := min(a.left, b.left)
		if rows == 0 {
			return a.left == b.left, nil
		}
		if !slices.EqualFunc(a.take(rows), b.take(rows), sameValues) {
			return false, nil
		}
	}
}

// sameValues reports whether two vectors of one type and length have the same bits, but for what lies under nulls.
func sameValues(a, b *vec.Vector) bool {
	if a.Type.Layout() == vec.LayoutInts && slices.Equal(a.Nulls, b.Nulls) && slices.Equal(a.Ints, b.Ints) {
		return true
	}
	var x, y []byte
	for row := range a.Len {
		if a.Type.Layout() == vec.LayoutBytes && !a.IsNull(row) && !b.IsNull(row) {
			if !bytes.Equal(a.At(row), b.At(row)) {
				return false
			}
			continue
		}
		x, y = rowcodec.AppendValue(x[:0], a, row), rowcodec.AppendValue(y[:0], b, row)
		if !bytes.Equal(x, y) {
			return false
		}
	}
	return true
}
