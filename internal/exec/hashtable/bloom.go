package hashtable

import (
	"math"
	"math/bits"
)

// Bloom is a Bloom filter of hashes, which sets three bits of one word for each.
type Bloom []uint64

// FullBloom returns a filter that has every hash.
func FullBloom() Bloom { return Bloom{math.MaxUint64} }

// bloomBits is the bits for each hash, at which about one other hash in fifty passes.
const bloomBits = 12

// NewBloom returns a filter with room for n hashes, that has none yet.
func NewBloom(n int) Bloom { return make(Bloom, n*bloomBits/64+1) }

func (b Bloom) place(hash uint64) (word, mask uint64) {
	word, _ = bits.Mul64(hash, uint64(len(b)))
	return word, 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}

// Add adds hashes.
func (b Bloom) Add(hashes []uint64) {
	for _, hash := range hashes {
		word, mask := b.place(hash)
		b[word] |= mask
	}
}

// Has reports whether a hash may have been added.
func (b Bloom) Has(hash uint64) bool {
	word, mask := b.place(hash)
	return b[word]&mask == mask
}
