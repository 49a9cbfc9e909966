package worker

import (
	"sync/atomic"
	"time"
)

const (
	// freeBytes is what any copy may have, so that the first batches alone decide nothing.
	freeBytes = 256 << 10
	// leastWork is what a finished copy must spare.
	leastWork = 10 * time.Millisecond
)

// allowance holds a copy that was chosen by measurement to its price. A step's workers on one node share it.
type allowance struct {
	price int64
	// above holds the step's stage, and those of the region that lead to it.
	above   []*stage
	bytes   atomic.Int64
	writing atomic.Int64
	givenUp atomic.Bool
}

func newAllowance(price int64, s *stage) *allowance {
	a, seen := &allowance{price: price, above: []*stage{s}}, map[*stage]bool{}
	for i := 0; i < len(a.above); i++ {
		for _, from := range a.above[i].feeders {
			if !seen[from] {
				seen[from], a.above = true, append(a.above, from)
			}
		}
	}
	return a
}

func (a *allowance) worked() (sum time.Duration) {
	for _, s := range a.above {
		sum += time.Duration(s.worked.Load())
	}
	return sum - time.Duration(a.writing.Load())
}

// discount takes the time that the copy itself has taken off the work that it spares.
func (a *allowance) discount(since time.Time) { a.writing.Add(int64(time.Since(since))) }

// admits reports whether the copy may have so many more bytes. A nil allowance admits all.
func (a *allowance) admits(bytes int) bool {
	if a == nil {
		return true
	}
	if (a.bytes.Add(int64(bytes))-freeBytes)*a.price > int64(a.worked()) {
		a.givenUp.Store(true)
	}
	return !a.givenUp.Load()
}

// paid reports whether a copy is worth finishing.
func (a *allowance) paid() bool { return a == nil || !a.givenUp.Load() && a.worked() >= leastWork }
