package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// A chunk is dictionary-encoded if its values occur at least this often on average, and its dictionary fits in a page.
	leastRepeats = 8
	// codedAtOnce is how many values are looked up between two checks of that.
	codedAtOnce = 2048
	// boundsBytes is the most text that both bounds of a chunk's statistics may have together.
	boundsBytes = 512
)

// buildDictionary returns the distinct values and a code for each row, or else v and nil.
func buildDictionary(v *vec.Vector) (distinct *vec.Vector, codes []int32) {
	if v.Type == vec.Boolean || v.Len == 0 {
		return v, nil
	}
	keys := v.Ranks() // which keeps -0 apart from 0
	groups := hashtable.NewGroups([]vec.Type{keys.Type})
	codes = make([]int32, 0, v.Len)
	for from, to := range vec.Stretches(v.Len, codedAtOnce) {
		found, err := groups.Assign([]*vec.Vector{keys.Slice(from, to)}, to-from)
		if err != nil || groups.Len > max(v.Len/leastRepeats, 1) || groups.Keys[0].Size() > pageBytes {
			return v, nil
		}
		codes = append(codes, found...)
	}
	// The table's own numbers are put in the order of first appearance, so that they do not depend on its hashes.
	var firsts []int32
	numbers := make([]int32, groups.Len)
	for row, code := range codes {
		if numbers[code] == 0 {
			firsts = append(firsts, int32(row))
			numbers[code] = int32(len(firsts))
		}
		codes[row] = numbers[code] - 1
	}
	return v.Gather(firsts), codes
}

// appendPlain appends values in the PLAIN encoding.
func appendPlain(dst []byte, v *vec.Vector) []byte {
	if v.Type == vec.Interval {
		return appendIntervals(dst, v)
	}
	switch physicalType(v.Type) {
	case format.Boolean:
		for i, value := range v.Bools {
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			dst[len(dst)-1] |= byte(vec.Bit(value)) << (i % 8)
		}
	case format.Int32:
		for _, value := range v.Ints {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(value))
		}
	case format.Int64:
		dst = append(dst, arrow.GetBytes(v.Ints)...)
	case format.Double:
		dst = append(dst, arrow.GetBytes(v.Floats)...)
	case format.FixedLenByteArray:
		for _, value := range v.Wides {
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(value.HighBits())), value.LowBits())
		}
	default:
		for i := range v.Len {
			value := v.At(i)
			dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
		}
	}
	return dst
}

// chunkStatistics returns the null count and the bounds of some values. It gives no bounds if there is a NaN, since
// readers disagree on whether that could lie outside them, and none for intervals, which the format gives no order.
func chunkStatistics(v *vec.Vector, nulls int) format.Statistics {
	s := format.Statistics{NullCount: int64(nulls)}
	if v.Len == 0 || v.Type == vec.Interval || slices.ContainsFunc(v.Floats, math.IsNaN) {
		return s
	}
	bounds := extremes(v)
	for i, f := range bounds.Floats {
		if f == 0 { // the format asks for -0 below and 0 above
			bounds.Floats[i] = math.Copysign(0, float64(i-1))
		}
	}
	if bounds.Offsets == nil {
		s.MinValue, s.MaxValue = appendPlain(nil, bounds.Slice(0, 1)), appendPlain(nil, bounds.Slice(1, 2))
	} else if len(bounds.Bytes) <= boundsBytes {
		s.MinValue, s.MaxValue = bounds.At(0), bounds.At(1)
	}
	return s
}

// extremes returns a copy of the least value and the greatest.
func extremes(v *vec.Vector) *vec.Vector {
	if v.Type.Layout() == vec.LayoutInts {
		return &vec.Vector{Type: v.Type, Len: 2, Ints: []int64{slices.Min(v.Ints), slices.Max(v.Ints)}}
	}
	if v.Type == vec.Double {
		ranks := extremes(v.Ranks()).Ints
		return &vec.Vector{Type: v.Type, Len: 2, Floats: []float64{vec.FloatOfRank(ranks[0]), vec.FloatOfRank(ranks[1])}}
	}
	compare := func(i, j int) int { return vec.Compare(v, i, v, j) }
	if v.Type.Layout() == vec.LayoutBytes {
		compare = func(i, j int) int { return bytes.Compare(v.At(i), v.At(j)) }
	}
	least, greatest := 0, 0
	for i := range v.Len {
		if compare(i, least) < 0 {
			least = i
		} else if compare(i, greatest) > 0 {
			greatest = i
		}
	}
	return v.Gather([]int32{int32(least), int32(greatest)})
}
