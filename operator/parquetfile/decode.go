package parquetfile

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/vec"
)

// decoder copies values [from, to) of a page or dictionary into a new vector without nulls. The vector shares no
// memory with them, since parquet-go reuses its buffers.
type decoder func(values encoding.Values, from, to int) (*vec.Vector, error)

// uint64Type is the narrowest type that holds every unsigned 64-bit number.
var uint64Type = vec.Decimal(20, 0)

func decodeBooleans(values encoding.Values, from, to int) (*vec.Vector, error) {
	bits, v := values.Boolean(), vec.New(vec.Boolean, to-from)
	for i := range v.Bools {
		v.Bools[i] = bits[(from+i)>>3]>>((from+i)&7)&1 != 0
	}
	return v, nil
}

// signed decodes INT32 or INT64 as a type that is held in Ints.
func signed(t vec.Type) decoder {
	return func(values encoding.Values, from, to int) (*vec.Vector, error) {
		return &vec.Vector{Type: t, Len: to - from, Ints: copyInts(values, from, to)}, nil
	}
}

func copyInts(values encoding.Values, from, to int) []int64 {
	if values.Kind() == encoding.Int32 {
		return convert[int64](values.Int32()[from:to])
	}
	return slices.Clip(slices.Clone(values.Int64()[from:to]))
}

func decodeUint32s(values encoding.Values, from, to int) (*vec.Vector, error) {
	return &vec.Vector{Type: vec.Int, Len: to - from, Ints: convert[int64](values.Uint32()[from:to])}, nil
}

func decodeUint64s(values encoding.Values, from, to int) (*vec.Vector, error) {
	v := vec.New(uint64Type, to-from)
	for i, value := range values.Uint64()[from:to] {
		v.Wides[i] = decimal128.FromU64(value)
	}
	return v, nil
}

func decodeFloats(values encoding.Values, from, to int) (*vec.Vector, error) {
	return &vec.Vector{Type: vec.Double, Len: to - from, Floats: convert[float64](values.Float()[from:to])}, nil
}

func decodeDoubles(values encoding.Values, from, to int) (*vec.Vector, error) {
	return &vec.Vector{Type: vec.Double, Len: to - from, Floats: slices.Clip(slices.Clone(values.Double()[from:to]))}, nil
}

// decodeHalves does not use Arrow's float16, which gets subnormal numbers wrong.
func decodeHalves(values encoding.Values, from, to int) (*vec.Vector, error) {
	data, _ := values.FixedLenByteArray()
	v := vec.New(vec.Double, to-from)
	for i := range v.Floats {
		bits := binary.LittleEndian.Uint16(data[2*(from+i):])
		exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
		var f float64
		switch {
		case exponent == 0:
			f = math.Ldexp(fraction, -24)
		case exponent < 0x1f:
			f = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			f = math.Inf(1)
		default:
			f = math.NaN()
		}
		v.Floats[i] = math.Copysign(f, float64(int16(bits)))
	}
	return v, nil
}

func convert[To, From int32 | uint32 | int64 | float32 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, value := range values {
		out[i] = To(value)
	}
	return out
}
