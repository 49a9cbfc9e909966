package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/vec"
)

// lookUp returns a dictionary's entries at the given codes. Text and bytes stay coded.
func lookUp(dictionary *vec.Vector, codes []int32) (*vec.Vector, error) {
	v := &vec.Vector{Type: dictionary.Type, Len: len(codes)}
	var ok bool
	switch v.Type.Layout() {
	case vec.LayoutBools:
		v.Bools, ok = entries(dictionary.Bools, codes)
	case vec.LayoutInts:
		v.Ints, ok = entries(dictionary.Ints, codes)
	case vec.LayoutFloats:
		v.Floats, ok = entries(dictionary.Floats, codes)
	case vec.LayoutWides:
		v.Wides, ok = entries(dictionary.Wides, codes)
	case vec.LayoutBytes:
		v.Offsets, v.Bytes = dictionary.Offsets, dictionary.Bytes
		v.Codes = slices.Clip(slices.Clone(codes))
		ok = below(codes, dictionary.Len)
	}
	if !ok {
		return nil, columnar.Damaged("a code lies outside the dictionary of %d entries", dictionary.Len)
	}
	return v, nil
}

func entries[T any](dictionary []T, codes []int32) (_ []T, ok bool) {
	out := make([]T, len(codes))
	for i, code := range codes {
		if uint(code) >= uint(len(dictionary)) {
			return nil, false
		}
		out[i] = dictionary[code]
	}
	return out, true
}

func below(codes []int32, limit int) bool {
	for _, code := range codes {
		if uint32(code) >= uint32(limit) {
			return false
		}
	}
	return true
}

// nullsOf marks the entries whose definition level is below that of a value.
func nullsOf(definitions []byte, defined int) []bool {
	nulls := make([]bool, len(definitions))
	markNulls(nulls, definitions, byte(defined))
	return nulls
}

// ones has a 1 in each of its bytes.
const ones = 0x0101010101010101

// markNulls is nullsOf into a slice of the caller's. No level may be above defined.
func markNulls(nulls []bool, definitions []byte, defined byte) {
	done := 0
	for flags := unsafecast.Slice[byte](nulls); defined == 1 && done+8 <= len(definitions); done += 8 {
		binary.LittleEndian.PutUint64(flags[done:], binary.LittleEndian.Uint64(definitions[done:])^ones)
	}
	for i := done; i < len(definitions); i++ {
		nulls[i] = definitions[i] < defined
	}
}

// spread turns values that were stored without their nulls into a row each, in place. The vector must be the caller's
// own.
func spread(v *vec.Vector, nulls []bool) *vec.Vector {
	switch v.Len {
	case len(nulls):
		return v
	case 0:
		return vec.AllNull(v.Type, len(nulls))
	}
	v.Len = len(nulls)
	v.Nulls = nulls
	switch {
	case v.Codes != nil:
		v.Codes = fanOut(v.Codes, nulls, len(nulls))
	case v.Offsets != nil:
		end := v.Offsets[len(v.Offsets)-1]
		v.Offsets = append(fanOut(v.Offsets, nulls, len(nulls)+1), end)
	case v.Bools != nil:
		v.Bools = fanOut(v.Bools, nulls, len(nulls))
	case v.Ints != nil:
		v.Ints = fanOut(v.Ints, nulls, len(nulls))
	case v.Floats != nil:
		v.Floats = fanOut(v.Floats, nulls, len(nulls))
	default:
		v.Wides = fanOut(v.Wides, nulls, len(nulls))
	}
	return v
}

// fanOut returns a value for each row, given one for each row that is not null. A null row gets the next value, or the
// last if none follows. Applied to offsets, that makes the null row empty.
func fanOut[T any](values []T, nulls []bool, capacity int) []T {
	return fanOutInto(make([]T, len(nulls), capacity), values, nulls)
}

func fanOutInto[T any](out, values []T, nulls []bool) []T {
	out = out[:len(nulls)]
	next := 0
	last := len(values) - 1
	for i, null := range nulls {
		out[i] = values[min(next, last)]
		step := 1
		if null {
			step = 0
		}
		next += step
	}
	return out
}

// concatenate joins the values that one or more pages of a chunk gave. The result is coded if they all are.
func concatenate(parts []*vec.Vector) *vec.Vector {
	first := parts[0]
	if len(parts) == 1 {
		return first
	}
	if slices.ContainsFunc(parts, func(v *vec.Vector) bool { return v.Codes == nil }) {
		out := vec.New(first.Type, 0)
		for _, part := range parts {
			out.Append(part)
		}
		return out
	}
	out := &vec.Vector{Type: first.Type, Offsets: first.Offsets, Bytes: first.Bytes}
	for _, part := range parts {
		out.Codes = append(out.Codes, part.Codes...)
		out.Len += part.Len
	}
	return out
}
