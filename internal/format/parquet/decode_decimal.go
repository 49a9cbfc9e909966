package parquet

import (
	"encoding/binary"
	"math/big"

	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// decimals decodes any of a decimal's four physical forms.
//
//go:noinline
func decimals(own vec.Type) decoder {
	return func(s stretch) (*vec.Vector, error) {
		t := s.goal.Room(own)
		if s.Kind() != encoding.Int32 && s.Kind() != encoding.Int64 {
			stored, err := decodeBytes(s)
			if err != nil {
				return nil, err
			}
			return lossless.Decimals(t, stored.Len, func(row int) (vec.Wide, bool) { return bigEndian(stored.At(row)) })
		}
		most := int64(decimal128.GetScaleMultiplier(int(t.Precision)).LowBits()) - 1
		v := s.ints(t)
		if t.Layout() == vec.LayoutInts && lossless.Within(v.Ints, most) {
			return v, nil
		}
		return lossless.Decimals(t, v.Len, func(row int) (vec.Wide, bool) { return decimal128.FromI64(v.Ints[row]), true })
	}
}

// longDecimals decodes as text what no decimal holds.
//
//go:noinline
func longDecimals(scale int) decoder {
	return fromBytes(func(v *vec.Vector) (*vec.Vector, error) {
		return lossless.Spell(v, func(dst []byte, row int) []byte {
			stored := v.At(row)
			unscaled := new(big.Int).SetBytes(stored)
			if len(stored) > 0 && int8(stored[0]) < 0 {
				unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
			}
			return lossless.AppendDecimal(dst, unscaled, scale)
		}), nil
	})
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
