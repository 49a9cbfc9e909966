package reorder

import (
	"container/heap"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// memoryLimit is the most bytes of early batches that stay in memory, however large the budget.
const memoryLimit = 32 << 20

// Buffer holds the batches that have arrived and not been taken.
type Buffer struct {
	held    int
	claim   *spill.Claim
	file    *spill.File
	waiting queue
	next    vec.Position
	ended   bool
}

// New returns an empty buffer.
func New(space *spill.Space) *Buffer { return &Buffer{claim: space.Claim(), file: space.File()} }

// Add takes a batch.
func (b *Buffer) Add(batch *vec.Batch) (err error) {
	e := &entry{span: batch.Span, faults: batch.Faults}
	if size := batch.Size(); batch.Rows == 0 || b.due(e) || b.held+size <= memoryLimit && b.claim.Fit(b.held+size) {
		e.batch = batch
		e.size = size
		b.held += size
	} else if e.spilled, err = b.file.Write(batch); err != nil {
		return err
	}
	b.claim.Fit(b.held)
	heap.Push(&b.waiting, e)
	return nil
}

// End says that every batch has been added. Until then a section of unordered rows is not known to be complete, so Next
// holds back the batches that come after one.
func (b *Buffer) End() { b.ended = true }

// Next returns the batch whose turn it is, or nil if that has not arrived or none is left.
func (b *Buffer) Next() (*vec.Batch, error) {
	if len(b.waiting) == 0 || !b.due(b.waiting[0]) {
		return nil, nil
	}
	e := heap.Pop(&b.waiting).(*entry)
	if e.span.Ordered() {
		b.next = e.span.To
	}
	if e.batch != nil {
		b.held -= e.size
		b.claim.Fit(b.held)
		return e.batch, nil
	}
	batch, err := e.spilled.Read()
	if err == nil {
		batch.Span = e.span
		batch.Faults = e.faults
	}
	return batch, err
}

func (b *Buffer) due(e *entry) bool { return b.ended || e.span.From.Compare(b.next) == 0 }

// Close gives up the batches that were not taken.
func (b *Buffer) Close() {
	b.claim.Release()
	b.file.Close()
}

type entry struct {
	span    vec.Span
	faults  []vec.Fault
	batch   *vec.Batch
	size    int
	spilled spill.Block
}

// queue is a heap of entries by position.
type queue []*entry

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].span.From.Compare((*q)[j].span.From) < 0 }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(e any)         { *q = append(*q, e.(*entry)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	e := (*q)[last]
	(*q)[last] = nil
	*q = (*q)[:last]
	return e
}
