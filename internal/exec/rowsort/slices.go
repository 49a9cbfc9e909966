package rowsort

import (
	"encoding/binary"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds normalized keys that can be saved, and compared with those of a later run that numbers the slices anew.
// After its sort keys, such a key has its slice's number, its batch's position, the length of that, and its row's number.

const (
	sliceBytes  = 4
	lengthBytes = 2
	rowBytes    = 4
)

// InSlice returns a batch for which Encode gives keys that Renumber can change. They compare only with others of that kind.
// Unordered rows need no new keys, and are returned as they are.
func InSlice(b *vec.Batch, slice int32) *vec.Batch {
	if !b.Span.Ordered() {
		return b
	}
	marked := *b
	marked.Span.From = slices.Concat(vec.End, vec.Position{uint64(slice)}, b.Span.From) // no other batch begins past the end
	return &marked
}

func isInSlice(span vec.Span) bool { return len(span.From) > 1 && span.From[0] == vec.End[0] }

func originInSlice(span vec.Span) origin {
	position := encodePosition(span.From[2:])
	out := append(binary.BigEndian.AppendUint32(nil, uint32(span.From[1])), position...)
	return origin{binary.BigEndian.AppendUint16(out, uint16(len(position))), rowBytes}
}

// Renumber changes the keys of rows from InSlice in place, given the new number of each slice. It passes over the rows
// that absent marks, unless that is nil.
func Renumber(keys *vec.Vector, absent []bool, numbers []int32) {
	for row := range len(keys.Offsets) - 1 { // the entries of a dictionary, if the keys have one
		if absent != nil && absent[row] {
			continue
		}
		key := keys.Bytes[keys.Offsets[row]:keys.Offsets[row+1]]
		length := len(key) - rowBytes - lengthBytes
		slice := key[length-int(binary.BigEndian.Uint16(key[length:]))-sliceBytes:]
		binary.BigEndian.PutUint32(slice, uint32(numbers[binary.BigEndian.Uint32(slice)]))
	}
}
