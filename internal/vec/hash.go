package vec

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	hashSeed       = 0x243f6a8885a308d3
	hashMultiplier = 0x9e3779b97f4a7c15
	nullHash       = 0x13198a2e03707344
)

// Hasher hashes rows a column at a time. Rows that are equal as keys get equal hashes, in every process and whether or
// not their text is coded. The rows that `split` draws depend on these values, so they are part of its behaviour.
type Hasher struct{ rows, column, entries []uint64 }

// Hash returns a hash for each of n rows. The slice is valid until the next call.
func (h *Hasher) Hash(cols []*Vector, n int) []uint64 {
	h.rows = Resize(h.rows, n)
	h.column = Resize(h.column, n)
	rows := h.rows
	column := h.column
	for i := range rows {
		rows[i] = hashSeed
	}
	for _, v := range cols {
		h.values(v, column)
		for i, null := range v.Nulls {
			if null {
				column[i] = nullHash
			}
		}
		for i, value := range column {
			high, low := bits.Mul64(rows[i]^value, hashMultiplier)
			rows[i] = (high ^ low) * hashMultiplier
			rows[i] ^= rows[i] >> 32
		}
	}
	return rows
}

func (h *Hasher) values(v *Vector, out []uint64) {
	switch v.Type.Layout() {
	case LayoutBools:
		for i, value := range v.Bools {
			out[i] = uint64(Bit(value))
		}
	case LayoutInts:
		for i, value := range v.Ints {
			out[i] = uint64(value)
		}
	case LayoutFloats:
		for i, value := range v.Floats {
			out[i] = uint64(FloatRank(KeyFloat(value)))
		}
	case LayoutWides:
		for i, value := range v.Wides {
			if v.Type.Kind == KindInterval {
				value = v.Period(i).Key()
			}
			out[i] = value.LowBits() ^ Scramble(uint64(value.HighBits()))
		}
	case LayoutStruct:
		copy(out, new(Hasher).Hash(v.Children, v.Len))
	case LayoutList:
		elements := v.Elements()
		hashes := new(Hasher).Hash([]*Vector{elements}, elements.Len)
		for i := range out {
			out[i] = hashSeed
			for _, element := range hashes[v.Offsets[i]-v.Offsets[0] : v.Offsets[i+1]-v.Offsets[0]] {
				out[i] = Scramble(out[i]) + element
			}
		}
	case LayoutBytes:
		if v.Codes == nil || len(v.Offsets) > v.Len {
			for i := range out {
				out[i] = xxh3.Hash(v.At(i))
			}
			return
		}
		h.entries = Resize(h.entries, len(v.Offsets)-1)
		h.values(v.Entries(), h.entries)
		for i, code := range v.Codes {
			out[i] = h.entries[code]
		}
	}
}

// Scramble maps a number to another that looks unrelated. It is a bijection.
func Scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Partition assigns a row's hash to one of n partitions. All partitioning goes through it. It scrambles the hash first,
// so the rows of one partition still spread evenly over a hash table's slots.
func Partition(hash uint64, n int) int {
	worker, _ := bits.Mul64(Scramble(hash), uint64(n))
	return int(worker)
}

// KeyFloat returns the one double that stands for all that equal f as a key: 0 for -0, and one NaN for all.
func KeyFloat(f float64) float64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return math.NaN()
	}
	return f
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Grow extends a slice to n elements, doubling its capacity if it must. The new elements are zero, provided that the
// slice has never been shortened.
func Grow[T any](values []T, n int) []T {
	return withRoom(values, n)[:n]
}

// withRoom at least doubles a slice that has no room for n values. Unlike append it leaves fresh pages untouched.
func withRoom[T any](values []T, n int) []T {
	if n <= cap(values) {
		return values
	}
	return append(make([]T, 0, max(n, 2*len(values))), values...)
}

// Resize returns a scratch slice of n values of any content.
func Resize[T any](scratch []T, n int) []T { return slices.Grow(scratch[:0], n)[:n] }
