package hashtable

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// A set of Members takes at most freeBits, or bitsPerKey for each key, which is less than their index does.
	freeBits   = 8 << 20
	bitsPerKey = 64
)

// Members is a set of integers in a narrow range, with a bit for each. It needs no hashing.
type Members struct {
	least int64
	// bits ends with a word of zeros, which stands for all that lies outside.
	bits []uint64
}

// NewMembers returns nil unless there is one key, of integers that are close enough. It may hold what lies under nulls.
func NewMembers(keys []*vec.Vector) *Members {
	if len(keys) != 1 || len(keys[0].Ints) == 0 {
		return nil
	}
	values := keys[0].Ints
	least := slices.Min(values)
	width := uint64(slices.Max(values) - least)
	if width > max(freeBits, bitsPerKey*uint64(len(values))) {
		return nil
	}
	bits := make([]uint64, width/64+2)
	for _, value := range values {
		at := uint64(value - least)
		bits[at/64] |= 1 << (at % 64)
	}
	return &Members{least, bits}
}

// Among returns the rows whose values are members.
func (m *Members) Among(values []int64, scratch []int32) []int32 {
	rows, bits, least, n := vec.Resize(scratch, len(values)), m.bits, m.least, 0
	for i, value := range values {
		at := uint64(value - least)
		rows[n] = int32(i)
		n += int(bits[min(at/64, uint64(len(bits)-1))] >> (at % 64) & 1)
	}
	return rows[:n]
}
