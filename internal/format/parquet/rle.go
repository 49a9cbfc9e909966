package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"

	"github.com/reprise-flow/reprise/internal/format/columnar"
)

var errFewValues = columnar.Damaged("a page holds fewer values than its header says")

// decodeRuns fills dst from Parquet's hybrid of repeated and bit-packed runs, which lie in a borrowed buffer.
//
// parquet-go's decoder is not told how many values are wanted. It allocates whatever a run claims, and completes a run
// that is cut short from the bytes that follow the page.
func decodeRuns[T uint8 | int32](dst []T, src []byte, width int, unpack func(dst []T, src []byte, width uint)) error {
	for len(dst) > 0 {
		header, used := binary.Uvarint(src)
		if used <= 0 {
			return errFewValues
		}
		src = src[used:]
		count := int(min(header>>1, uint64(len(dst))))
		packed := header&1 != 0
		size := (width + 7) / 8
		if packed { // the header counts groups of eight, and writers may cut the last one short
			count = min(8*count, len(dst))
			size = (count*width + 7) / 8
		}
		if size > len(src) {
			return errFewValues
		}
		if packed && width > 0 {
			unpack(dst[:count], src[:cap(src)], uint(width))
		} else {
			value := uint32(0)
			for i, b := range src[:size] {
				value |= uint32(b) << (8 * i & 31)
			}
			fill(dst, count, T(value))
		}
		dst = dst[count:]
		src = src[size:]
	}
	return nil
}

// fill sets the first values of dst, and perhaps a few more. Most runs are short, and a fixed count of stores needs no branch.
func fill[T any](dst []T, count int, value T) {
	const step = 8
	done := 0
	for ; done+step <= len(dst) && (done < count && done < 8*step || done == step); done += step {
		to := (*[step]T)(dst[done:])
		to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = value, value, value, value, value, value, value, value
	}
	if done == 0 && count > 0 {
		dst[0], done = value, 1
	}
	for done < count {
		done += copy(dst[done:count], dst[:done])
	}
}

// decodeByteRuns is decodeRuns for levels and booleans.
func decodeByteRuns(dst, src []byte, width int) error {
	var wide [512]int32
	return decodeRuns(dst, src, width, func(dst, src []byte, width uint) {
		for ; width == 1 && len(dst) >= 8; dst, src = dst[8:], src[1:] {
			// Each byte gets a copy of the bits, keeps the one in its own place, and moves that down.
			binary.LittleEndian.PutUint64(dst, (uint64(src[0])*ones&0x8040201008040201+0x7f*ones)>>7&ones)
		}
		for len(dst) > 0 {
			some := wide[:min(len(dst), len(wide))]
			bitpack.Unpack(some, src, width)
			for i, value := range some {
				dst[i] = byte(value)
			}
			dst = dst[len(some):]
			src = src[len(some)*int(width)/8:]
		}
	})
}

// decodeCodes fills dst with a page's indexes into the dictionary. The first byte of src is their width in bits.
func decodeCodes(dst []int32, src []byte) error {
	switch {
	case len(src) == 0:
		return errFewValues
	case src[0] > 32:
		return columnar.Damaged("a page has dictionary codes of %d bits", src[0])
	case src[0] == 0 && len(src) == 1: // codes of no bits can only be 0, and some writers leave their runs out
		clear(dst)
		return nil
	}
	return decodeRuns(dst, src[1:], int(src[0]), bitpack.Unpack[int32])
}
