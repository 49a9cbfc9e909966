// Package rowcodec spells single rows as bytes, and reads them back. Two rows have the same bytes only if all their bits are the
// same. The bytes hold no types, and are part of the format of remembered calls.
package rowcodec

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Each value begins with one of these.
const (
	null = iota
	present
)

// Append adds one row of some columns to out.
func Append(out []byte, cols []*vec.Vector, row int) []byte {
	for _, v := range cols {
		out = AppendValue(out, v, row)
	}
	return out
}

// AppendValue adds bytes to out that no other value of the vector's type has, or begins with.
func AppendValue(out []byte, v *vec.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(out, null)
	}
	out = append(out, present)
	switch v.Type.Layout() {
	case vec.LayoutBools:
		out = append(out, byte(vec.Bit(v.Bools[i])))
	case vec.LayoutInts:
		out = binary.AppendVarint(out, v.Ints[i])
	case vec.LayoutFloats:
		out = binary.LittleEndian.AppendUint64(out, math.Float64bits(v.Floats[i]))
	case vec.LayoutWides:
		out = binary.AppendUvarint(binary.AppendVarint(out, v.Wides[i].HighBits()), v.Wides[i].LowBits())
	case vec.LayoutBytes:
		out = append(binary.AppendUvarint(out, uint64(len(v.At(i)))), v.At(i)...)
	case vec.LayoutList:
		out = binary.AppendUvarint(out, uint64(v.Length(i)))
		for element := v.Offsets[i]; element < v.Offsets[i+1]; element++ {
			out = AppendValue(out, v.Children[0], element)
		}
	case vec.LayoutStruct:
		out = Append(out, v.Children, i)
	}
	return out
}

// Read appends to some columns the row with which text begins, and returns the rest. It checks nothing, so the text must come
// from Append for the same types.
func Read(cols []*vec.Vector, text []byte) (rest []byte) {
	for _, v := range cols {
		text = readValue(v, text)
	}
	return text
}

func readValue(v *vec.Vector, text []byte) []byte {
	mark, text := text[0], text[1:]
	if mark == null {
		v.AppendNull()
		return text
	}
	var used int
	switch v.Type.Layout() {
	case vec.LayoutBools:
		v.Bools, used = append(v.Bools, text[0] != 0), 1
	case vec.LayoutInts:
		value, size := binary.Varint(text)
		v.Ints, used = append(v.Ints, value), size
	case vec.LayoutFloats:
		v.Floats, used = append(v.Floats, math.Float64frombits(binary.LittleEndian.Uint64(text))), 8
	case vec.LayoutWides:
		high, first := binary.Varint(text)
		low, second := binary.Uvarint(text[first:])
		v.Wides, used = append(v.Wides, decimal128.New(high, low)), first+second
	case vec.LayoutBytes:
		length, size := binary.Uvarint(text)
		v.AppendBytes(text[size:][:length])
		return text[size+int(length):]
	case vec.LayoutList:
		length, size := binary.Uvarint(text)
		for text = text[size:]; length > 0; length-- {
			text = readValue(v.Children[0], text)
		}
	case vec.LayoutStruct:
		text = Read(v.Children, text)
	}
	v.EndRow()
	return text[used:]
}
