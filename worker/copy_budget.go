package worker

import (
	"sync/atomic"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// freeBytes is how much of a copy is not charged for, so that the first batches alone decide nothing.
	freeBytes = 256 << 10
	// timedBytes is the size from which the measured time of writing a copy is more than noise.
	timedBytes = 8 << 20
	// leastWork is the least work that reusing a finished copy must save.
	leastWork = 10 * time.Millisecond
)

// copyBudget decides whether a copy of a pipelined port, which is stored only in the hope of reuse, is worth its bytes.
// The copy is given up as soon as it grows faster than the work that it would save a later run. A step's workers on one
// node share one budget.
type copyBudget struct {
	// nanosPerByte is the work that each byte of the copy must save.
	nanosPerByte int64
	stage        *stage
	// least is the work that the whole copy must save.
	least time.Duration
	// bytes is the size of the copy so far, and writing the nanoseconds spent on writing it.
	bytes   atomic.Int64
	writing atomic.Int64
	givenUp atomic.Bool
}

func newCopyBudget(s *stage, out *pb.OutputTask) *copyBudget {
	b := &copyBudget{nanosPerByte: out.Price, stage: s}
	if !out.Partial && out.Carried == 0 {
		b.least = leastWork
	}
	b.bytes.Store(-out.Carried)
	return b
}

// worked returns the work that reusing the copy would save: that of its step, and of the steps upstream in the region
// as far as the next copy.
func (b *copyBudget) worked() time.Duration {
	sum := -b.writing.Load()
	above := []*stage{b.stage}
	seen := map[*stage]bool{}
	for ; len(above) > 0; above = above[1:] {
		sum += above[0].worked.Load()
		for _, from := range above[0].upstream {
			if !seen[from] && (from.copyBudget == nil || from.copyBudget.givenUp.Load()) {
				seen[from] = true
				above = append(above, from)
			}
		}
	}
	return time.Duration(sum)
}

// discount records time spent on writing the copy, which does not count as work that it saves.
func (b *copyBudget) discount(since time.Time) { b.writing.Add(int64(time.Since(since))) }

// admits charges for more bytes, and reports whether the copy is still wanted. A nil budget admits everything.
func (b *copyBudget) admits(bytes int) bool {
	if b == nil {
		return true
	}
	// A byte is assumed to take a nanosecond to write. Where storage is slow, or a busy machine makes all work look
	// long, it takes more, so a large copy is charged its measured time if that is higher.
	cost := b.bytes.Add(int64(bytes)) - freeBytes
	if cost > timedBytes {
		cost = max(cost, b.writing.Load())
	}
	if cost > 0 && cost*b.nanosPerByte > int64(b.worked()) {
		b.givenUp.Store(true)
	}
	return !b.givenUp.Load()
}

// paysOff reports whether a copy that has all of its rows is worth finishing.
func (b *copyBudget) paysOff() bool { return b == nil || !b.givenUp.Load() && b.worked() >= b.least }
