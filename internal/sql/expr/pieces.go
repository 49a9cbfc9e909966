package expr

import (
	"errors"

	"github.com/reprise-flow/reprise/internal/vec"
)

// A function such as repeat can make a megabyte from each row. To bound memory, no term may produce more than
// pieceBytes for several rows. One that would fails with ErrTooHeavy, and the batch is then evaluated in smaller
// pieces.
const (
	pieceBytes = 2 * vec.BatchBytes
	// resultBytes limits the result that Bound.Eval assembles from such pieces. It may exceed twice the batch's own
	// size by this much.
	resultBytes = 32 << 20
	// shrinkage is the factor by which a piece shrinks after it was too heavy.
	shrinkage = 8
)

// ErrTooHeavy says that some rows must be evaluated in smaller batches. It is never the error of a single row.
var ErrTooHeavy = errors.New("it makes more than 32 MiB for one batch of rows; compute it in a derive, which takes fewer rows at a time")

// Fewer returns how many rows to try next, after the given number was too heavy.
func Fewer(rows int) int { return max(rows/shrinkage, 1) }

// InPieces passes a batch to take. If that fails with ErrTooHeavy, in which case it must have had no effect, the batch
// is passed again in smaller pieces. Their spans tile the batch's.
func InPieces(batch *vec.Batch, take func(piece *vec.Batch) error) error {
	err := take(batch)
	if !errors.Is(err, ErrTooHeavy) {
		return err
	}
	return inSmallerPieces(batch, take)
}

func inSmallerPieces(batch *vec.Batch, take func(piece *vec.Batch) error) error {
	for from, part, most := 0, 0, Fewer(batch.Rows); from < batch.Rows; {
		to := min(from+most, batch.Rows)
		piece := batch.Slice(from, to)
		piece.Span = batch.Span.Part(part, to == batch.Rows)
		switch err := take(piece); {
		case errors.Is(err, ErrTooHeavy) && piece.Rows > 1:
			most = Fewer(piece.Rows)
		case err != nil:
			return err
		default:
			from = to
			part = part + 1
		}
	}
	return nil
}

// evalInPieces is Eval for a batch that is too heavy to take at once.
func (b *Bound) evalInPieces(batch *vec.Batch) (*vec.Vector, error) {
	var parts []*vec.Vector
	room := resultBytes + 2*batch.Size()
	full := errors.New("the result is full") // unlike ErrTooHeavy, this is not retried with smaller pieces
	err := inSmallerPieces(batch, func(piece *vec.Batch) error {
		t, f := b.start(piece, nil)
		v, err := t.eval(f)
		if err != nil {
			return err
		}
		parts = append(parts, v)
		room -= v.Weight()
		if room < 0 {
			return full
		}
		return nil
	})
	if errors.Is(err, full) {
		return nil, ErrTooHeavy
	} else if err != nil {
		return nil, err
	}
	all := vec.New(b.Type(), 0)
	for _, part := range parts {
		all.Append(part)
	}
	return all, nil
}

// selectInPieces is Select for a batch that is too heavy to take at once.
func (b *Bound) selectInPieces(batch *vec.Batch, scratch []int32) ([]int32, error) {
	selected := scratch[:0]
	first := int32(0)
	err := inSmallerPieces(batch, func(piece *vec.Batch) error {
		t, f := b.start(piece, nil)
		rows, err := t.pick(f, make([]int32, piece.Rows))
		if err != nil {
			return err
		}
		for _, row := range rows {
			selected = append(selected, first+row)
		}
		first += int32(piece.Rows)
		return nil
	})
	return selected, err
}

// evalWeighed evaluates an operation whose values may have any size, and fails with ErrTooHeavy if they exceed
// pieceBytes.
func (t *term) evalWeighed(f frame) (*vec.Vector, error) {
	v, err := t.op.eval(t, f)
	if _, isColumn := t.op.(column); err == nil && !isColumn && v.Len > 1 && v.Weight() > pieceBytes {
		return nil, ErrTooHeavy
	}
	return v, err
}

// checkJoined returns an error if n values, each of which contains all of its arguments, would be too large.
func checkJoined(args []*vec.Vector, n int) error {
	weight := 0
	for _, arg := range args {
		weight += (arg.Weight() - vec.ValueBytes*arg.Len) * (n / arg.Len)
	}
	switch {
	case n > 1 && weight > pieceBytes:
		return ErrTooHeavy
	case weight > maxValue:
		return errTooLong
	}
	return nil
}
