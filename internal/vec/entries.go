package vec

import (
	"bytes"
	"encoding/binary"

	"github.com/reprise-flow/reprise/internal/prefetch"
)

// This file holds the loops over entries of text that are picked in any order. Most entries are short, and a call to copy
// or compare one takes longer than the work. So they are handled as whole words, where the memory after them can be read.

const (
	// cachedBytes is about how much text stays in a core's own cache.
	cachedBytes = 256 << 10
	// chunk is what one instruction copies.
	chunk = 16
)

// entry returns the number of the entry that a row holds.
func (v *Vector) entry(row int32) int32 {
	if v.Codes != nil {
		return v.Codes[row]
	}
	return row
}

// fetchAhead is called for each prefetch.Stretch of some entries. It asks for the text of the next stretch, and for the offsets of
// the one after that.
//
//go:noinline
func fetchAhead(offsets []int, data []byte, entries []int32) {
	var starts [prefetch.Stretch]int32
	next := prefetch.After(entries, prefetch.Stretch)
	prefetch.Elements(offsets, prefetch.After(entries, 2*prefetch.Stretch))
	for i, entry := range next {
		starts[i] = int32(offsets[entry])
	}
	prefetch.Elements(data, starts[:len(next)])
}

// scattered reports whether entries are too large to stay in the cache.
func scattered(offsets []int) bool { return offsets[len(offsets)-1]-offsets[0] > cachedBytes }

func gatherBytes(offsets []int, data []byte, rows []int32) ([]int, []byte) {
	starts := make([]int, len(rows)+1)
	out := make([]byte, placeBytes(starts, offsets, rows))
	copyBytes(out, starts, offsets, data, rows)
	return starts, out
}

// placeBytes fills in the offsets that some entries have when they are put one after another from starts[0] on, and
// returns the last.
func placeBytes(starts, offsets []int, entries []int32) int {
	end := starts[0]
	for i, entry := range entries {
		end += offsets[entry+1] - offsets[entry]
		starts[i+1] = end
	}
	return end
}

// copyBytes copies entries to the places that placeBytes gave them. What it copies beyond one is overwritten by the next.
func copyBytes(out []byte, starts, offsets []int, data []byte, entries []int32) {
	fetches := scattered(offsets)
	for i, entry := range entries {
		if fetches && i%prefetch.Stretch == 0 {
			fetchAhead(offsets, data, entries[i:])
		}
		to, from := out[starts[i]:], data[offsets[entry]:]
		if length := starts[i+1] - starts[i]; length > 2*chunk || len(to) < 2*chunk || len(from) < 2*chunk {
			copy(to, from[:length])
			continue
		}
		*(*[chunk]byte)(to) = [chunk]byte(from)
		*(*[chunk]byte)(to[chunk:]) = [chunk]byte(from[chunk:])
	}
}

// mismatchedBytes is Mismatches for text or bytes without nulls.
func mismatchedBytes(found []int32, a *Vector, rowsA []int32, b *Vector, rowsB []int32) []int32 {
	fetches := b.Codes == nil && scattered(b.Offsets)
	for p, row := range rowsA {
		if fetches && p%prefetch.Stretch == 0 {
			fetchAhead(b.Offsets, b.Bytes, rowsB[p:])
		}
		i, j := a.entry(row), b.entry(rowsB[p])
		length := a.Offsets[i+1] - a.Offsets[i]
		x, y := a.Bytes[a.Offsets[i]:], b.Bytes[b.Offsets[j]:]
		equal := length == b.Offsets[j+1]-b.Offsets[j]
		if length > 2*wordSize || len(x) < 2*wordSize || len(y) < 2*wordSize {
			equal = equal && bytes.Equal(x[:length], y[:length])
		} else {
			first := binary.LittleEndian.Uint64(x) ^ binary.LittleEndian.Uint64(y)
			second := binary.LittleEndian.Uint64(x[wordSize:]) ^ binary.LittleEndian.Uint64(y[wordSize:])
			equal = equal && first&lowBytes(length)|second&lowBytes(max(length-wordSize, 0)) == 0
		}
		if !equal {
			found = append(found, int32(p))
		}
	}
	return found
}

// lowBytes returns the mask of a word's first n bytes, which is all of them if n is more.
func lowBytes(n int) uint64 { return 1<<(8*uint(n)) - 1 }
