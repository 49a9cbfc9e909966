package vec

import (
	"bytes"
	"cmp"
	"math"

	"github.com/reprise-flow/reprise/internal/prefetch"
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
		if a.Type.Kind == KindInterval {
			return ComparePeriods(a.Period(i), b.Period(j))
		}
		return a.Wides[i].Cmp(b.Wides[j])
	case LayoutList, LayoutStruct:
		return compareNested(a, i, b, j, Compare)
	default:
		return bytes.Compare(a.At(i), b.At(j))
	}
}

// CompareKeys is Compare with SQL's equality, in which -0 equals 0, and a day equals 24 hours.
func CompareKeys(a *Vector, i int, b *Vector, j int) int {
	switch {
	case a.IsNull(i) || b.IsNull(j):
	case a.Type.Nested():
		return compareNested(a, i, b, j, CompareKeys)
	case a.Type.Kind == KindDouble && a.Floats[i] == b.Floats[j]:
		return 0
	case a.Type.Kind == KindInterval:
		return a.Period(i).Key().Cmp(b.Period(j).Key())
	}
	return Compare(a, i, b, j)
}

// compareNested orders lists or structs by the first element or field that differs. A list comes before any longer one
// that begins with it.
func compareNested(a *Vector, i int, b *Vector, j int, compare func(*Vector, int, *Vector, int) int) int {
	if a.Type.Kind == KindStruct {
		for f, field := range a.Children {
			if c := compare(field, i, b.Children[f], j); c != 0 {
				return c
			}
		}
		return 0
	}
	for e := range min(a.Length(i), b.Length(j)) {
		if c := compare(a.Children[0], a.Offsets[i]+e, b.Children[0], b.Offsets[j]+e); c != 0 {
			return c
		}
	}
	return cmp.Compare(a.Length(i), b.Length(j))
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
	if layout == LayoutBytes && a.Nulls == nil && b.Nulls == nil {
		return mismatchedBytes(found, a, rowsA, b, rowsB)
	}
	fetches := layout == LayoutBytes && b.Codes == nil && scattered(b.Offsets)
	for p := range rowsA {
		if fetches && p%prefetch.Stretch == 0 {
			fetchAhead(b.Offsets, b.Bytes, rowsB[p:])
		}
		i, j := int(rowsA[p]), int(rowsB[p])
		var equal bool
		switch nullA, nullB := a.IsNull(i), b.IsNull(j); {
		case nullA || nullB:
			equal = nullA == nullB
		case layout == LayoutBytes:
			equal = bytes.Equal(a.At(i), b.At(j))
		case layout == LayoutInts:
			equal = a.Ints[i] == b.Ints[j]
		default:
			equal = CompareKeys(a, i, b, j) == 0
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

// Ranks returns the vector with each double, at any depth, replaced by its FloatRank, and each interval by a decimal of
// the same bits. As keys, two of its rows are equal only if nothing can tell them apart.
func (v *Vector) Ranks() *Vector {
	v = v.mapLeaves(KindInterval, func(v *Vector) *Vector { return &Vector{Type: Decimal(MaxDigits, 0), Len: v.Len, Wides: v.Wides} })
	return v.mapLeaves(KindDouble, func(v *Vector) *Vector {
		out := New(Int, v.Len)
		for i, f := range v.Floats {
			out.Ints[i] = FloatRank(f)
		}
		return out
	})
}

// AsKeys returns the vector with each double, at any depth, replaced by its KeyFloat.
func (v *Vector) AsKeys() *Vector {
	return v.mapLeaves(KindDouble, func(v *Vector) *Vector {
		out := New(Double, v.Len)
		for i, f := range v.Floats {
			out.Floats[i] = KeyFloat(f)
		}
		return out
	})
}

func (v *Vector) mapLeaves(kind Kind, change func(*Vector) *Vector) *Vector {
	switch {
	case v.Type.Nested():
		return v.MapChildren(func(child *Vector) *Vector { return child.mapLeaves(kind, change) })
	case v.Type.Kind == kind:
		out := change(v)
		out.Nulls = v.Nulls
		return out
	}
	return v
}
