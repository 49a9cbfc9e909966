package accumulate

import "github.com/reprise-flow/reprise/internal/vec"

// A value's rank is an int that compares as the value does, and from which the value can be had again.

func hasRanks(t vec.Type) bool { return t.Layout() == vec.LayoutInts || t.Layout() == vec.LayoutFloats }

type rankReader struct{ scratch []int64 }

// read returns the ranks of a vector's rows, which are valid until the next call and must not be changed.
func (r *rankReader) read(v *vec.Vector) []int64 {
	if v.Type.Layout() == vec.LayoutInts {
		return v.Ints
	}
	r.scratch = vec.Resize(r.scratch, v.Len)
	for i, f := range v.Floats {
		r.scratch[i] = vec.FloatRank(f)
	}
	return r.scratch
}

// ofRanks returns the values that have some ranks. It may keep the slice.
func ofRanks(t vec.Type, ranks []int64) *vec.Vector {
	if t.Layout() == vec.LayoutInts {
		return &vec.Vector{Type: t, Len: len(ranks), Ints: ranks}
	}
	out := vec.New(t, len(ranks))
	for i, rank := range ranks {
		out.Floats[i] = vec.FloatOfRank(rank)
	}
	return out
}
