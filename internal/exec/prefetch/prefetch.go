// Package prefetch hides the time that a loop would wait for memory, when it picks elements of a large table at random.
package prefetch

import (
	"iter"
	"unsafe"
)

const (
	// cachedBytes is how large a table may be, and still be likely to stay in a core's own cache beside others.
	cachedBytes = 128 << 10
	// stretch is about how many misses a core can wait for at once.
	stretch = 32
)

// Stretches divides ids, which are indexes into a table, into consecutive ranges [from, to). Before it gives one, it asks the
// processor to fetch the elements for the next.
func Stretches[T any](table []T, ids []int32) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		size := int(unsafe.Sizeof(table[0]))
		if len(table)*size <= cachedBytes {
			yield(0, len(ids))
			return
		}
		for from := 0; from < len(ids); from += stretch {
			to := min(from+stretch, len(ids))
			fetch(unsafe.Pointer(&table[0]), size, ids[to:min(to+stretch, len(ids))])
			if !yield(from, to) {
				return
			}
		}
	}
}
