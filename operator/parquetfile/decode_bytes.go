package parquetfile

import (
	"encoding/hex"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/reprise-flow/reprise/internal/vec"
)

// decodeBytes decodes BYTE_ARRAY or FIXED_LEN_BYTE_ARRAY.
func decodeBytes(values encoding.Values, from, to int) (*vec.Vector, error) {
	v := vec.New(vec.Bytes, to-from)
	if values.Kind() == encoding.FixedLenByteArray {
		data, size := values.FixedLenByteArray()
		for i := range v.Offsets {
			v.Offsets[i] = i * size
		}
		v.Bytes = slices.Clip(slices.Clone(data[from*size : to*size]))
		return v, nil
	}
	data, offsets := values.ByteArray()
	first, previous := offsets[from], offsets[from]
	for i, offset := range offsets[from : to+1] {
		if offset < previous || int(offset) > len(data) {
			return nil, damaged("a value lies outside its page")
		}
		v.Offsets[i], previous = int(offset-first), offset
	}
	v.Bytes = slices.Clip(slices.Clone(data[first:previous]))
	return v, nil
}

func decodeText(values encoding.Values, from, to int) (*vec.Vector, error) {
	v, err := decodeBytes(values, from, to)
	if err != nil {
		return nil, err
	}
	v.Type = vec.Text
	// Every value is valid if all are when joined and none begins inside a character.
	valid := utf8.Valid(v.Bytes)
	for _, offset := range v.Offsets {
		if offset < len(v.Bytes) && !utf8.RuneStart(v.Bytes[offset]) {
			valid = false
		}
	}
	for i := 0; !valid && i < v.Len; i++ {
		if !utf8.Valid(v.At(i)) {
			return nil, fmt.Errorf("text %.40q is not UTF-8", v.At(i))
		}
	}
	return v, nil
}

func decodeUUIDs(values encoding.Values, from, to int) (*vec.Vector, error) {
	const spelled = 36
	data, size := values.FixedLenByteArray()
	v := vec.New(vec.Text, to-from)
	v.Bytes = make([]byte, 0, spelled*v.Len)
	for i := range v.Len {
		id := data[(from+i)*size:]
		v.Bytes = hex.AppendEncode(v.Bytes, id[:4])
		for _, part := range [][]byte{id[4:6], id[6:8], id[8:10], id[10:16]} {
			v.Bytes = hex.AppendEncode(append(v.Bytes, '-'), part)
		}
		v.Offsets[i+1] = len(v.Bytes)
	}
	return v, nil
}
