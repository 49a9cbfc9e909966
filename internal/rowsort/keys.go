package rowsort

import (
	"encoding/binary"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Key is a sort key's values for one batch, and its direction.
type Key struct {
	Values                 *vec.Vector
	Descending, NullsFirst bool
}

const signBit = 1 << 63

// encode returns each row's keys as bytes whose order is the sort's. No row's bytes begin with all of another's.
func encode(keys []Key, rows int) *vec.Vector {
	out := vec.New(vec.Bytes, rows)
	for _, k := range keys {
		for i := range rows {
			out.Offsets[i+1] += k.size(i)
		}
	}
	for i := range rows {
		out.Offsets[i+1] += out.Offsets[i]
	}
	out.Bytes = make([]byte, out.Offsets[rows])
	ends := append([]int(nil), out.Offsets[:rows]...)
	for _, k := range keys {
		for i, end := range ends {
			ends[i] += len(k.append(out.Bytes[end:end], i))
		}
	}
	return out
}

func (k Key) size(i int) int {
	if k.Values.IsNull(i) {
		return 1
	}
	switch k.Values.Type.Layout() {
	case vec.LayoutBools:
		return 2
	case vec.LayoutWides:
		return 17
	case vec.LayoutBytes:
		size := 2
		for _, c := range k.Values.At(i) {
			size += 1 + vec.Bit(c <= 1)
		}
		return size
	default:
		return 9
	}
}

// append writes a byte that puts nulls first or last, and then the value.
func (k Key) append(dst []byte, i int) []byte {
	v := k.Values
	if v.IsNull(i) {
		return append(dst, 2*byte(vec.Bit(!k.NullsFirst)))
	}
	dst = append(dst, 1)
	switch v.Type.Layout() {
	case vec.LayoutBools:
		dst = append(dst, byte(vec.Bit(v.Bools[i])))
	case vec.LayoutInts:
		dst = binary.BigEndian.AppendUint64(dst, uint64(v.Ints[i])^signBit)
	case vec.LayoutFloats:
		dst = binary.BigEndian.AppendUint64(dst, uint64(vec.FloatRank(vec.KeyFloat(v.Floats[i])))^signBit)
	case vec.LayoutWides:
		dst = binary.BigEndian.AppendUint64(dst, uint64(v.Wides[i].HighBits())^signBit)
		dst = binary.BigEndian.AppendUint64(dst, v.Wides[i].LowBits())
	case vec.LayoutBytes:
		// A zero ends the text, so the bytes 0 and 1 in it become 1 1 and 1 2.
		for _, c := range v.At(i) {
			if c <= 1 {
				dst, c = append(dst, 1), c+1
			}
			dst = append(dst, c)
		}
		dst = append(dst, 0)
	}
	if k.Descending {
		for j := 1; j < len(dst); j++ {
			dst[j] = ^dst[j]
		}
	}
	return dst
}
