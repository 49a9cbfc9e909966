package parquet

import (
	"math/bits"
	"sync"

	"github.com/parquet-go/bitpack"

	"github.com/reprise-flow/reprise/internal/format/parquet/snappy"
)

const (
	// padding is the capacity that every buffer has past its length, since bitpack and snappy work past the end.
	padding = max(bitpack.PaddingInt64, snappy.Padding)
	// largestPooled is the exponent of the largest buffer that is kept for reuse.
	largestPooled = 26
)

// pools has, at index i, unused buffers of 2^i bytes.
var pools [largestPooled + 1]sync.Pool

// buffers is the memory that one page has borrowed.
type buffers []*[]byte

// borrow returns size bytes of any content, which last until release.
func (b *buffers) borrow(size int) []byte {
	exponent := bits.Len(uint(size + padding - 1))
	if exponent > largestPooled {
		return make([]byte, size, size+padding)
	}
	buffer, reused := pools[exponent].Get().(*[]byte)
	if !reused {
		buffer = new(make([]byte, 1<<exponent))
	}
	*b = append(*b, buffer)
	return (*buffer)[:size]
}

func (b *buffers) release() {
	for _, buffer := range *b {
		pools[bits.Len(uint(len(*buffer)-1))].Put(buffer)
	}
	*b = nil
}
