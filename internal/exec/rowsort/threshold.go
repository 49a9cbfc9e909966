package rowsort

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/vec"
)

// headSize is how much of a text a threshold goes by. Paths and addresses often share more than a prefix holds.
const headSize = 128

// head is the beginning of a key: its prefix and, if it is text, its first headSize bytes.
type head struct {
	prefix
	text []byte
}

func textHead(v *vec.Vector, row int) []byte {
	text := v.At(row)
	return text[:min(len(text), headSize)]
}

func (o order) compareHeads(a, b head) int {
	return cmp.Or(a.compare(b.prefix), bytes.Compare(a.text, b.text)*o.sign())
}

// Threshold tells, as rows come, which of them can still be among the first k of all. Any goroutine may use it. Like
// Cutoffs, it looks only at the leading bytes of the first sort key, and so keeps all rows that tie there.
type Threshold struct {
	k int
	// last is the kth least head so far. It is nil until k rows have been counted, and only falls after that.
	last atomic.Pointer[head]

	mutex sync.Mutex
	// least has up to k of the least heads so far, in ascending order.
	least []head
}

// NewThreshold returns the threshold for a positive k, which as yet passes every row.
func NewThreshold(k int) *Threshold { return &Threshold{k: k} }

// IsSet reports whether enough rows have been counted for any to be beaten.
func (t *Threshold) IsSet() bool { return t.last.Load() != nil }

func (t *Threshold) current() head {
	if last := t.last.Load(); last != nil {
		return *last
	}
	return head{prefix: greatest}
}

// Unbeaten returns, in ascending order, those of n rows that fewer than k counted rows are known to precede. It reuses scratch.
func (t *Threshold) Unbeaten(key Key, n int, scratch []int32) []int32 {
	return key.upTo(t.current(), n, scratch[:0])
}

// Admit counts n rows, and is then like Unbeaten. No row may be counted twice.
func (t *Threshold) Admit(key Key, n int, scratch []int32) []int32 {
	last, o := t.current(), key.order()
	rows := key.upTo(last, n, scratch[:0])
	var encoder prefixEncoder
	var better []head
	for _, row := range rows {
		h := head{prefix: encoder.at(key, int(row))}
		if o.isText() && h.mark() == markValue {
			h.text = textHead(key.Values, int(row))
		}
		if o.compareHeads(h, last) < 0 {
			better = append(better, h)
		}
	}
	if len(better) == 0 {
		return rows
	}
	slices.SortFunc(better, o.compareHeads)
	better = better[:min(len(better), t.k)]
	for i := range better {
		better[i].text = bytes.Clone(better[i].text)
	}
	t.merge(o, better)
	return t.Unbeaten(key, n, rows)
}

// merge adds heads that are in ascending order to the least, from the back and in place.
func (t *Threshold) merge(o order, sorted []head) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	held := len(t.least)
	t.least = append(t.least, sorted...)
	for added, h := range slices.Backward(sorted) {
		at, _ := slices.BinarySearchFunc(t.least[:held], h, o.compareHeads)
		copy(t.least[at+added+1:], t.least[at:held])
		t.least[at+added] = h
		held = at
	}
	if len(t.least) >= t.k {
		t.least = t.least[:t.k]
		t.last.Store(new(t.least[t.k-1]))
	}
}

// upTo appends to rows those of n whose head is at most last. Numbers and text are compared without being encoded.
func (k Key) upTo(last head, n int, rows []int32) []int32 {
	v, o := k.Values, k.order()
	flip, most := o.flip(), last.number()
	switch {
	case last.mark() == markValue && o.layout == vec.LayoutInts:
		for row, value := range v.Ints[:n] {
			if k.passes(row, uint64(value)^signBit^flip <= most) {
				rows = append(rows, int32(row))
			}
		}
	case last.mark() == markValue && o.layout == vec.LayoutFloats:
		for row, value := range v.Floats[:n] {
			if k.passes(row, floatWord(value, false)^flip <= most) {
				rows = append(rows, int32(row))
			}
		}
	case last.mark() == markValue && o.isText():
		for row := range n {
			if k.passes(row, bytes.Compare(textHead(v, row), last.text)*o.sign() <= 0) {
				rows = append(rows, int32(row))
			}
		}
	default:
		var encoder prefixEncoder
		for row := range n {
			if encoder.at(k, row).compare(last.prefix) <= 0 {
				rows = append(rows, int32(row))
			}
		}
	}
	return rows
}

// passes reports whether a row is within a bound that is not null, given whether its value is.
func (k Key) passes(row int, within bool) bool {
	if k.Values.IsNull(row) {
		return k.NullsFirst
	}
	return within
}
