package warehouse

import (
	"sync"

	"github.com/reprise-flow/reprise/internal/exec/spill"
)

// aheadRequests is how many batches of one result are fetched ahead of its readers.
const aheadRequests = 16

// readAhead fetches batches from a bucket before they are asked for, several at a time, so that the round trips overlap.
type readAhead struct {
	result *Result
	limit  int64
	// claim is nil outside a run.
	claim *spill.Claim

	mutex sync.Mutex
	// waiting lists the batches still to fetch, in order. Those in taken are passed over.
	waiting []int
	taken   map[int]bool
	begun   map[int]*fetch
	// bytes is the size of the batches in begun.
	bytes int64
}

// fetch is a request for a batch. Its other fields may be read once done is closed.
type fetch struct {
	done   chan struct{}
	buffer *[]byte
	err    error
}

// ReadAhead says that these batches will be read, in about this order, and must precede those reads. From the first of them
// on, a result on S3 fetches the next ones in the background. Their memory is claimed in the space, unless that is nil.
func (r *Result) ReadAhead(batches []int, space *spill.Space) {
	if r.local {
		return
	}
	r.ahead = &readAhead{result: r, limit: space.AheadBytes(), waiting: batches, taken: map[int]bool{}, begun: map[int]*fetch{}}
	if space != nil {
		r.ahead.claim = space.Claim()
	}
}

// ReadRangeAhead is ReadAhead for the batches from one index up to another.
func (r *Result) ReadRangeAhead(from, to int, space *spill.Space) {
	var batches []int
	for i := from; i < to && !r.local; i++ {
		batches = append(batches, i)
	}
	r.ReadAhead(batches, space)
}

// take begins further fetches, and returns that of batch i. If there is none, the caller must read the batch itself.
func (a *readAhead) take(i int) *fetch {
	if a == nil {
		return nil
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.taken[i] = true
	own := a.begun[i]
	if own != nil {
		delete(a.begun, i)
		a.bytes -= a.result.Batches[i].Length
	}
	for ; len(a.waiting) > 0 && len(a.begun) < aheadRequests; a.waiting = a.waiting[1:] {
		next := a.waiting[0]
		if a.taken[next] || a.begun[next] != nil || a.result.hasCopyOf(next) {
			continue
		}
		more := a.bytes + a.result.Batches[next].Length
		if more > a.limit || !a.fits(more) {
			break
		}
		a.bytes = more
		a.begin(next)
	}
	a.fits(a.bytes) // gives back what was taken or refused
	return own
}

// fits sets the claim to so many bytes, and reports whether the budget allows them.
func (a *readAhead) fits(bytes int64) bool { return a.claim == nil || a.claim.Fit(int(bytes)) }

func (a *readAhead) begin(i int) {
	f := &fetch{done: make(chan struct{})}
	a.begun[i] = f
	go func() {
		defer close(f.done)
		f.buffer, f.err = a.result.readBlock(i)
	}()
}
