package vec

import (
	"bytes"
	"cmp"
	"math"
)

// FloatRank maps doubles to integers in a total order: -0 comes before 0, and NaN last.
func FloatRank(f float64) int64 {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	return flipNegative(int64(math.Float64bits(f)))
}

// FloatOfRank is the inverse of FloatRank.
func FloatOfRank(rank int64) float64 { return math.Float64frombits(uint64(flipNegative(rank))) }

func flipNegative(x int64) int64 { return x ^ int64(uint64(x>>63)>>1) }

// Compare orders two values of one type, with nulls last. It gives 0 only if nothing can tell them apart.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if nullA, nullB := a.IsNull(i), b.IsNull(j); nullA || nullB {
		return Bit(nullA) - Bit(nullB)
	}
	switch a.Type.Layout() {
	case LayoutBools:
		return Bit(a.Bools[i]) - Bit(b.Bools[j])
	case LayoutInts:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	case LayoutFloats:
		return cmp.Compare(FloatRank(a.Floats[i]), FloatRank(b.Floats[j]))
	case LayoutWides:
		return a.Wides[i].Cmp(b.Wides[j])
	default:
		return bytes.Compare(a.At(i), b.At(j))
	}
}

// Mismatches compares row rowsA[p] of a with row rowsB[p] of b as keys, so that null equals null and -0 equals 0. It
// appends each p at which they differ to found.
func Mismatches(found []int32, a *Vector, rowsA []int32, b *Vector, rowsB []int32) []int32 {
	layout := a.Type.Layout()
	if layout == LayoutInts && a.Nulls == nil && b.Nulls == nil {
		for p, i := range rowsA {
			if a.Ints[i] != b.Ints[rowsB[p]] {
				found = append(found, int32(p))
			}
		}
		return found
	}
	for p := range rowsA {
		i, j := int(rowsA[p]), int(rowsB[p])
		var equal bool
		switch nullA, nullB := a.IsNull(i), b.IsNull(j); {
		case nullA || nullB:
			equal = nullA == nullB
		case layout == LayoutBytes:
			equal = bytes.Equal(a.At(i), b.At(j))
		case layout == LayoutInts:
			equal = a.Ints[i] == b.Ints[j]
		case layout == LayoutFloats:
			equal = a.Floats[i] == b.Floats[j] || math.IsNaN(a.Floats[i]) && math.IsNaN(b.Floats[j])
		case layout == LayoutWides:
			equal = a.Wides[i] == b.Wides[j]
		default:
			equal = a.Bools[i] == b.Bools[j]
		}
		if !equal {
			found = append(found, int32(p))
		}
	}
	return found
}

// Sequence returns the row numbers 0 to n-1, in scratch if they fit.
func Sequence(scratch []int32, n int) []int32 {
	scratch = Resize(scratch, n)
	for i := range scratch {
		scratch[i] = int32(i)
	}
	return scratch
}

// Where returns the rows whose mark is the wanted one, in scratch if they fit.
func Where(scratch []int32, marks []bool, wanted bool) []int32 {
	scratch = Resize(scratch, len(marks))
	n := 0
	for i, mark := range marks {
		scratch[n] = int32(i)
		n += Bit(mark == wanted)
	}
	return scratch[:n]
}

// Ranks returns the FloatRank of each row of a vector of doubles.
func (v *Vector) Ranks() *Vector {
	out := New(Int, v.Len)
	for i, f := range v.Floats {
		out.Ints[i] = FloatRank(f)
	}
	out.Nulls = v.Nulls
	return out
}
