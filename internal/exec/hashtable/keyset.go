package hashtable

import (
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
)

// mostSetBits bounds a KeySet's range, to 16 MiB.
const mostSetBits = 128 << 20

// KeySet has a bit for each integer in a range. Keys that lie close are tested without a hash, and from the same cache line.
type KeySet struct {
	least int64
	// words ends with one that has no bit set, and stands for all that lies outside.
	words []uint64
}

// NewKeySet returns the set of the values in some vectors of ints, or nil if they lie too far apart. It may also have what their
// null rows hold.
func NewKeySet(keys []*vec.Vector) *KeySet {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, v := range keys {
		for _, key := range v.Ints {
			least, most = min(least, key), max(most, key)
		}
	}
	span := uint64(max(most, least) - least)
	if span >= mostSetBits {
		return nil
	}
	s := &KeySet{least: least, words: make([]uint64, span/64+2)}
	for _, v := range keys {
		for _, key := range v.Ints {
			bit := uint64(key - least)
			s.words[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

// Among returns the rows whose values are in the set, whether they are null or not. It reuses scratch.
func (s *KeySet) Among(v *vec.Vector, scratch []int32) []int32 {
	rows, n, outside := vec.Resize(scratch, v.Len), 0, uint64(len(s.words)-1)
	for row, key := range v.Ints {
		bit := uint64(key - s.least)
		rows[n] = int32(row)
		n += int(s.words[min(bit/64, outside)] >> (bit % 64) & 1)
	}
	return rows[:n]
}
