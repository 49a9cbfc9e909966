package rowsort

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Threshold tells, as rows come, which of them can still be among the first k of all. Any goroutine may use it. Like
// Cutoffs, it looks only at the leading bytes of the first sort key, and so keeps all rows that tie there.
type Threshold struct {
	k int
	// last is the kth least prefix so far. It is nil until k rows have been counted, and only falls after that.
	last atomic.Pointer[prefix]

	mutex sync.Mutex
	// least has up to k of the least prefixes so far, in ascending order.
	least []prefix
}

// NewThreshold returns the threshold for a positive k, which as yet passes every row.
func NewThreshold(k int) *Threshold { return &Threshold{k: k} }

// IsSet reports whether enough rows have been counted for any to be beaten.
func (t *Threshold) IsSet() bool { return t.last.Load() != nil }

func (t *Threshold) current() prefix {
	if last := t.last.Load(); last != nil {
		return *last
	}
	return greatest
}

// Unbeaten returns, in ascending order, those of n rows that fewer than k counted rows are known to precede. It reuses scratch.
func (t *Threshold) Unbeaten(key Key, n int, scratch []int32) []int32 {
	return key.upTo(t.current(), n, scratch[:0])
}

// Admit counts n rows, and is then like Unbeaten. No row may be counted twice.
func (t *Threshold) Admit(key Key, n int, scratch []int32) []int32 {
	last := t.current()
	rows := key.upTo(last, n, scratch[:0])
	var encoder prefixEncoder
	better := make([]prefix, 0, len(rows))
	for _, row := range rows {
		if p := encoder.at(key, int(row)); p != last {
			better = append(better, p)
		}
	}
	if len(better) == 0 {
		return rows
	}
	slices.SortFunc(better, prefix.compare)
	t.merge(better[:min(len(better), t.k)])
	return t.Unbeaten(key, n, rows)
}

// merge adds prefixes that are in ascending order to the least, from the back and in place.
func (t *Threshold) merge(sorted []prefix) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	held := len(t.least)
	t.least = append(t.least, sorted...)
	for added := len(sorted); added > 0; {
		to := held + added - 1
		if held > 0 && t.least[held-1].compare(sorted[added-1]) > 0 {
			held--
			t.least[to] = t.least[held]
		} else {
			added--
			t.least[to] = sorted[added]
		}
	}
	if len(t.least) >= t.k {
		t.least = t.least[:t.k]
		t.last.Store(new(t.least[t.k-1]))
	}
}

// upTo appends to rows those of n whose prefix is at most last. Numbers are compared without being encoded.
func (k Key) upTo(last prefix, n int, rows []int32) []int32 {
	v := k.Values
	var encoder prefixEncoder
	layout := v.Type.Layout()
	if layout != vec.LayoutInts && layout != vec.LayoutFloats || last.mark() != markValue {
		for row := range n {
			if encoder.at(k, row).compare(last) <= 0 {
				rows = append(rows, int32(row))
			}
		}
		return rows
	}
	flip := uint64(signBit)
	if k.Descending {
		flip = ^flip
	}
	most := last.number()
	for row := range n {
		var passes bool
		switch {
		case v.IsNull(row):
			passes = k.NullsFirst
		case layout == vec.LayoutInts:
			passes = uint64(v.Ints[row])^flip <= most
		default:
			passes = uint64(vec.FloatRank(vec.KeyFloat(v.Floats[row])))^flip <= most
		}
		if passes {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
