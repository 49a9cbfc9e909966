package parquetfile

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/vec"
)

// decimals decodes any of a decimal's four physical forms. It holds values to the precision, which arithmetic trusts.
func decimals(t vec.Type) decoder {
	limit, narrow := decimal128.GetScaleMultiplier(int(t.Precision)), t.Layout() == vec.LayoutInts
	tooLong := fmt.Errorf("a value has more digits than its type, %s", t)

	return func(values encoding.Values, from, to int) (*vec.Vector, error) {
		integer := values.Kind() == encoding.Int32 || values.Kind() == encoding.Int64
		if integer {
			v := &vec.Vector{Type: t, Len: to - from, Ints: copyInts(values, from, to)}
			if !narrow {
				v.Type = vec.Decimal(vec.NarrowDigits, int(t.Scale))
				return rescale(v, t), nil
			}
			if !within(v.Ints, int64(limit.LowBits())-1) {
				return nil, tooLong
			}
			return v, nil
		}
		stored, err := decodeBytes(values, from, to)
		if err != nil {
			return nil, err
		}
		v, least := vec.New(t, stored.Len), limit.Negate()
		for i := range v.Len {
			value, ok := bigEndian(stored.At(i))
			switch {
			case !ok || !value.Less(limit) || !least.Less(value):
				return nil, tooLong
			case narrow:
				v.Ints[i] = int64(value.LowBits())
			default:
				v.Wides[i] = value
			}
		}
		return v, nil
	}
}

// within reports whether all values lie from -most to most.
func within(values []int64, most int64) bool {
	for _, value := range values {
		if uint64(value+most) > uint64(2*most) {
			return false
		}
	}
	return true
}

// bigEndian reads a two's complement number of any length, if it fits in 128 bits.
func bigEndian(stored []byte) (value vec.Wide, ok bool) {
	var sign uint64
	if len(stored) > 0 {
		sign = uint64(int8(stored[0]) >> 7)
	}
	var full [16]byte
	for ; len(stored) > len(full); stored = stored[1:] {
		if stored[0] != byte(sign) || stored[1]>>7 != stored[0]>>7 {
			return value, false
		}
	}
	binary.BigEndian.PutUint64(full[:], sign)
	binary.BigEndian.PutUint64(full[8:], sign)
	copy(full[len(full)-len(stored):], stored)
	return decimal128.New(int64(binary.BigEndian.Uint64(full[:])), binary.BigEndian.Uint64(full[8:])), true
}
