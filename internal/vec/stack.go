package vec

import "iter"

// BatchBytes is the size past which a step makes batches of fewer rows than it may.
const BatchBytes = 4 << 20

// vectorBytes is about what a vector takes beside its values.
const vectorBytes = 256

// RowsIn estimates how many rows fit in bytes, from a sample of the given rows and size. It returns at least 1.
func RowsIn(bytes, rows, size int) int { return max(bytes/max(size/max(rows, 1), 1), 1) }

// Stretches divides rows [0, n) into consecutive ranges [from, to), none longer than most.
func Stretches(n, most int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < n && yield(from, min(from+most, n)); from += most {
			continue
		}
	}
}

// Stack holds batches that have the same columns, from which rows can then be gathered. The zero value is empty.
type Stack struct {
	Parts []*Batch
	// Rows and Size are totals.
	Rows, Size int
	columns    [][]*Vector
}

// Add takes a batch, and returns its Ref.Part.
func (s *Stack) Add(b *Batch) int32 {
	b = b.each(b.Rows, (*Vector).Compact)
	if s.columns == nil {
		s.columns = make([][]*Vector, len(b.Cols))
	}
	for c, col := range b.Cols {
		if col != nil {
			s.columns[c] = append(s.columns[c], col)
			s.Size = s.Size + col.Size() + vectorBytes
		}
	}
	s.Parts = append(s.Parts, b)
	s.Rows = s.Rows + b.Rows
	return int32(len(s.Parts) - 1)
}

// Gather returns the given rows as one batch without a span.
func (s *Stack) Gather(refs []Ref) *Batch {
	b := &Batch{Cols: make([]*Vector, len(s.columns)), Rows: len(refs)}
	for c, parts := range s.columns {
		if parts != nil {
			b.Cols[c] = Interleave(parts[0].Type, parts, refs)
		}
	}
	return b
}

// Weights is Batch.Weights for the given rows. It reuses scratch.
func (s *Stack) Weights(refs []Ref, scratch []int) []int {
	weights, fixed := Resize(scratch, len(refs)), 0
	clear(weights)
	for _, parts := range s.columns {
		if parts == nil {
			continue
		}
		fixed += ValueBytes
		switch t := parts[0].Type; {
		case t.Nested():
			for i, r := range refs {
				weights[i] += parts[r.Part].content(int(r.Row), int(r.Row)+1)
			}
		case t.Varies():
			addLengths(weights, parts, refs)
		}
	}
	for i := range weights {
		weights[i] += fixed
	}
	return weights
}
