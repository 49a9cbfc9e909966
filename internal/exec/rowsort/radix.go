package rowsort

import (
	"math/bits"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// mostInserted is the most entries that are left to an insertion sort.
	mostInserted = 20
	// digitBits is the widest digit, whose counts still fit a core's first cache.
	digitBits = 13
)

// radixSorter sorts entries that fit the processor's cache, by their most significant digits first. It chooses each digit
// from the entries at hand: the highest bits in which they differ, and about as many as leave one entry in each bucket.
type radixSorter struct {
	spare   []entry
	counts  []int32
	pending [][]entry
}

func (r *radixSorter) sort(entries []entry) {
	if len(entries) > mostInserted {
		if !r.distribute(entries) {
			return
		}
		for last := len(r.pending) - 1; last >= 0; last = len(r.pending) - 1 {
			bucket := r.pending[last]
			r.pending = r.pending[:last]
			r.distribute(bucket)
		}
	}
	// No entry has to leave its bucket, so one pass finishes all of them.
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && e.below(entries[at-1]) != 0; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}

// distribute orders entries by one digit, and leaves the large buckets pending. It does nothing, and returns false, if they
// are in order already.
func (r *radixSorter) distribute(entries []entry) bool {
	before, descents := entries[0], uint64(0)
	least, most := before.high, before.high
	for _, e := range entries {
		least, most = min(least, e.high), max(most, e.high)
		descents |= e.below(before)
		before = e
	}
	if descents == 0 {
		return false
	}
	// half selects the half of an entry that the digit is in.
	half := topBits(64)
	if least == most {
		half = entry{half.low, half.high}
		least, most = before.low, before.low
		for _, e := range entries {
			least, most = min(least, e.low), max(most, e.low)
		}
	}
	shift := uint(max(bits.Len64(most-least)-min(bits.Len(uint(len(entries))), digitBits), 0)) % 64
	r.counts = vec.Resize(r.counts, int((most-least)>>shift)+1)
	r.spare = append(r.spare[:0], entries...)
	counts := r.counts
	clear(counts)
	for _, e := range entries {
		counts[((e.high&half.high|e.low&half.low)-least)>>shift]++
	}
	start := int32(0)
	for digit, count := range counts {
		if count > mostInserted {
			r.pending = append(r.pending, entries[start:start+count])
		}
		counts[digit] = start
		start += count
	}
	for _, e := range r.spare {
		next := &counts[((e.high&half.high|e.low&half.low)-least)>>shift]
		entries[*next] = e
		*next++
	}
	return true
}
