package vec

import (
	"cmp"
	"math"
	"slices"
)

// Position is a place in a port's order: a path such as (row group, batch). Missing elements count as zero, so the
// empty position is the start.
type Position []uint64

// End is the position after a port's last row.
var End = Position{math.MaxUint64}

// Compare orders two positions.
func (p Position) Compare(q Position) int {
	for i := range max(len(p), len(q)) {
		if c := cmp.Compare(p.at(i), q.at(i)); c != 0 {
			return c
		}
	}
	return 0
}

func (p Position) at(i int) uint64 {
	if i < len(p) {
		return p[i]
	}
	return 0
}

// Span is the range of positions that a batch covers, from which a consumer can restore a port's order.
//
// The spans of an ordered port's batches, the empty ones too, tile the range from the start to End: each begins where
// another ends, so a consumer can tell which comes next. A batch of unordered rows has no To. It shares its From with
// the rest of its section, which is the whole port unless a union put the section among others. The zero Span is
// unordered.
type Span struct{ From, To Position }

// Ordered reports whether the order of the batch's rows means something.
func (s Span) Ordered() bool { return s.To != nil }

// Whole is the span of a port's only batch.
func Whole() Span { return Span{From: Position{0}, To: End} }

// Part divides a span: parts 0, 1, … up to the one marked last tile it. Parts of an unordered span equal it.
func (s Span) Part(i int, last bool) Span {
	if !s.Ordered() {
		return s
	}
	part := Span{From: append(slices.Clip(s.From), uint64(i)), To: s.To}
	if !last {
		part.To = append(slices.Clip(s.From), uint64(i)+1)
	}
	return part
}

// Rest returns what parts i and later cover together.
func (s Span) Rest(i int) Span { return s.Part(i, true) }

// Within places the span of one of several tables in their concatenation, as table i of n.
func (s Span) Within(i, n int) Span {
	out := Span{From: append(Position{uint64(i)}, s.From...)}
	switch {
	case !s.Ordered():
	case s.To.Compare(End) != 0:
		out.To = append(Position{uint64(i)}, s.To...)
	case i+1 < n:
		out.To = Position{uint64(i) + 1}
	default:
		out.To = End
	}
	return out
}

// SliceRange is the slices First to Last of a port, which a batch's rows are made from. A port that is not cut into slices has
// just the slice 0.
type SliceRange struct{ First, Last int32 }

// OneSlice returns the range of a single slice.
func OneSlice(slice int) SliceRange { return SliceRange{int32(slice), int32(slice)} }

// Cover returns the smallest range that holds both.
func (r SliceRange) Cover(other SliceRange) SliceRange {
	return SliceRange{min(r.First, other.First), max(r.Last, other.Last)}
}
