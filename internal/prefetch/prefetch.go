// Package prefetch hides the time that a loop would wait for memory, when it picks elements of a large table at random.
package prefetch

import (
	"iter"
	"unsafe"
)

const (
	// cachedBytes is how large a table may be, and still be likely to stay in a core's own cache beside others.
	cachedBytes = 128 << 10
	// Stretch is about how many misses a core can wait for at once.
	Stretch = 32
)

// Pays reports whether a table is too large to stay in the cache.
func Pays[T any](table []T) bool { return len(table)*int(unsafe.Sizeof(table[0])) > cachedBytes }

// Elements asks the processor to fetch some elements of a table. It is only a hint, so the indexes may be anything.
func Elements[T any](table []T, indexes []int32) {
	fetch(unsafe.Pointer(unsafe.SliceData(table)), int(unsafe.Sizeof(table[0])), indexes)
}

// After returns the stretch of values that begins at a place, or what there is of it.
func After[T any](values []T, from int) []T {
	return values[min(from, len(values)):min(from+Stretch, len(values))]
}

// Stretches divides ids, which are indexes into a table, into consecutive ranges [from, to). Before it gives one, it asks the
// processor to fetch the elements for the next.
func Stretches[T any](table []T, ids []int32) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if !Pays(table) {
			yield(0, len(ids))
			return
		}
		for from := 0; from < len(ids); from += Stretch {
			to := min(from+Stretch, len(ids))
			Elements(table, After(ids, to))
			if !yield(from, to) {
				return
			}
		}
	}
}
