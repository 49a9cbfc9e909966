package snappy

import (
	"encoding/binary"

	"github.com/klauspost/compress/snappy"
)

// Padding is the capacity that both slices need past their lengths for Decode to be at its quickest.
const Padding = 128

// DecodedLen returns the size that a block says it decompresses to.
func DecodedLen(src []byte) (int, error) { return snappy.DecodedLen(src) }

// Decode decompresses a block into dst, which must have its DecodedLen. It may overwrite the Padding of dst.
func Decode(dst, src []byte) error {
	_, header := binary.Uvarint(src)
	padded := cap(dst)-len(dst) >= Padding && cap(src)-len(src) >= Padding
	if padded && header > 0 && decodeElements(dst, src[header:]) {
		return nil
	}
	_, err := snappy.Decode(dst, src)
	return err
}
