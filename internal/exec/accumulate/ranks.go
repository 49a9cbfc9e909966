package accumulate

import "github.com/reprise-flow/reprise/internal/vec"

// A value's rank, which vec.Vector.Ranks gives, is an int that compares as the value does,
// and from which the value can be had again.

func hasRanks(t vec.Type) bool { return t.Layout() == vec.LayoutInts || t.Layout() == vec.LayoutFloats }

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
