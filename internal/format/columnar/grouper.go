package columnar

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Grouper gathers batches into a writer's row groups or record batches. The groups depend on the rows' values alone, and
// not on how they were batched or encoded, so the same rows give the same file. In a group no text is dictionary-encoded,
// a null row holds a zero value, and Nulls is nil unless there is a null. A Grouper fails only when Take does.
type Grouper struct {
	Schema vec.Schema
	// A group ends at Rows rows, or with the row that takes it to Bytes.
	Rows, Bytes int
	Take        func(group *vec.Batch) error

	group *vec.Batch
	size  int
	// filled says that a group has been full, so that the next is likely to be.
	filled bool
}

// Write adds rows, and passes on each group that they fill.
func (g *Grouper) Write(b *vec.Batch) error {
	weights := b.Weights()
	for from := 0; from < b.Rows; {
		if g.group == nil {
			g.group = vec.Empty(g.Schema, g.Schema.All())
			g.size = 0
		}
		to := from
		for ; to < b.Rows && g.group.Rows+to-from < g.Rows && g.size < g.Bytes; to++ {
			g.size += weights[to]
		}
		part := b.Slice(from, to)
		for i, col := range part.Cols {
			part.Cols[i] = clean(col)
		}
		g.group.Append(part)
		if g.filled && g.group.Rows == part.Rows {
			for _, col := range g.group.Cols {
				col.Expect(min(g.Rows/part.Rows, g.Bytes/max(g.size, 1)) + 1)
			}
		}
		from = to
		if g.group.Rows == g.Rows || g.size >= g.Bytes {
			g.filled = true
			if err := g.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush passes on the rows that are left, if there are any.
func (g *Grouper) Flush() error {
	group := g.group
	g.group = nil
	if group == nil {
		return nil
	}
	return g.Take(group)
}

// clean returns a vector with zero values in its null rows, and without Nulls if it has no null, at every depth.
func clean(v *vec.Vector) *vec.Vector {
	bare := *v
	switch {
	case !slices.Contains(v.Nulls, true):
		bare.Nulls = nil
		v = &bare
	case v.Ints != nil:
		bare.Ints = zeroed(v.Ints, v.Nulls)
		v = &bare
	case v.Floats != nil:
		bare.Floats = zeroed(v.Floats, v.Nulls)
		v = &bare
	default:
		refs := make([]vec.Ref, v.Len)
		for i, null := range v.Nulls {
			if !null {
				refs[i] = vec.Ref{Part: 1, Row: int32(i)}
			}
		}
		v = vec.Interleave(v.Type, []*vec.Vector{vec.AllNull(v.Type, 1), v}, refs)
	}
	if v.Type.Nested() {
		return v.MapChildren(clean)
	}
	return v
}

func zeroed[T int64 | float64](values []T, nulls []bool) []T {
	out := slices.Clone(values)
	for i, null := range nulls {
		if null {
			out[i] = 0
		}
	}
	return out
}
