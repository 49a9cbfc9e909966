package vec

import (
	"slices"
	"sync"
)

// mostBlank is the most rows of a blank vector.
const mostBlank = 64 << 10

// All blank vectors share this memory. Until it is read, it takes only address space.
var (
	blankNulls   = sync.OnceValue(func() []bool { return slices.Repeat([]bool{true}, mostBlank) })
	blankBools   [mostBlank]bool
	blankInts    [mostBlank]int64
	blankFloats  [mostBlank]float64
	blankWides   [mostBlank]Wide
	blankOffsets [mostBlank + 1]int
)

// Blank returns n nulls that take no memory, and cost nothing to gather or slice. Its memory is shared, so it must not reach
// an expression, which may compute in the memory of what it has gathered.
func Blank(t Type, n int) *Vector {
	if n == 0 || n > mostBlank || t.Nested() {
		return AllNull(t, n)
	}
	v := &Vector{Type: t, Len: n, Nulls: blankNulls()[:n:n], blank: true}
	switch t.Layout() {
	case LayoutBools:
		v.Bools = blankBools[:n:n]
	case LayoutInts:
		v.Ints = blankInts[:n:n]
	case LayoutFloats:
		v.Floats = blankFloats[:n:n]
	case LayoutWides:
		v.Wides = blankWides[:n:n]
	default:
		v.Offsets = blankOffsets[: n+1 : n+1]
	}
	return v
}

// IsBlank reports whether the vector is from Blank, or was gathered or sliced from one that is. Others may be all null too.
func (v *Vector) IsBlank() bool { return v.blank }
