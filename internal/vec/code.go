package vec

import (
	"bytes"
	"encoding/binary"
)

const (
	// Text is worth coding if it has leastCoded rows and at most mostEntries values, which half fill the slots.
	leastCoded, mostEntries = 1024, 128
	slotBits                = 8
	wordSize                = 8
)

// Coded returns plain text or bytes as dictionary codes if there are few values, and else v. Filters, groups and joins
// then work on each value once.
func (v *Vector) Coded() *Vector {
	if v.Type.Layout() != LayoutBytes || v.Codes != nil || v.Len < leastCoded {
		return v
	}
	var slots [1 << slotBits]struct {
		word         uint64
		length, code int32 // the code plus one
	}
	out, data := &Vector{Type: v.Type, Len: v.Len, Nulls: v.Nulls, Offsets: []int{0}, Codes: make([]int32, 0, 2*mostEntries)}, v.Bytes
	codes := out.Codes
	for i, to := range v.Offsets[1:] {
		from := v.Offsets[i]
		length := to - from
		var word uint64
		if from+wordSize <= len(data) {
			word = binary.LittleEndian.Uint64(data[from:]) & (1<<(8*min(length, wordSize)) - 1)
		} else {
			var padded [wordSize]byte
			copy(padded[:], data[from:to])
			word = binary.LittleEndian.Uint64(padded[:])
		}
		for at := uint8((word + uint64(length)) * hashMultiplier >> (64 - slotBits)); ; at++ {
			s := &slots[at]
			if s.code == 0 {
				if len(out.Offsets) > mostEntries {
					return v
				}
				out.Bytes = append(out.Bytes, data[from:to]...)
				s.word, s.length, s.code, out.Offsets = word, int32(length), int32(len(out.Offsets)), append(out.Offsets, len(out.Bytes))
			} else if s.word != word || int(s.length) != length || length > wordSize && !bytes.Equal(out.Bytes[out.Offsets[s.code-1]:out.Offsets[s.code]], data[from:to]) {
				continue
			}
			if len(codes) == cap(codes) {
				codes = append(make([]int32, 0, v.Len), codes...)
			}
			codes = append(codes, s.code-1)
			break
		}
	}
	out.Codes = codes
	return out
}
