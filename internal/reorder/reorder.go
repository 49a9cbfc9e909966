// Package reorder puts a port's batches back in order for a consumer that needs it.
//
// Holding back credit to keep order would deadlock a diamond, so a Buffer accepts every batch at once and moves early
// ones to a temporary file once they outgrow its share of memory. It fails only when that file cannot be used.
package reorder

import (
	"container/heap"

	"github.com/reprise-flow/reprise/internal/vec"
)

// memoryLimit is how many bytes of early batches stay in memory.
const memoryLimit = 32 << 20

// Buffer holds the batches that have arrived and not been taken.
type Buffer struct {
	limit, held int
	waiting     queue
	next        vec.Position
	ended       bool
	spill       spillFile
}

// New returns an empty buffer that spills into the folder dir.
func New(dir string) *Buffer { return &Buffer{limit: memoryLimit, spill: spillFile{dir: dir}} }

// Add takes a batch.
func (b *Buffer) Add(batch *vec.Batch) error {
	e := &entry{span: batch.Span}
	if size := batch.Size(); batch.Rows == 0 || b.held+size <= b.limit || b.due(e) {
		e.batch, e.size = batch, size
		b.held += size
	} else if err := b.spill.write(batch, &e.spilled); err != nil {
		return err
	}
	heap.Push(&b.waiting, e)
	return nil
}

// End says that every batch has been added. Only then is a section of unordered rows known to be whole, so batches
// that come after one wait for it.
func (b *Buffer) End() { b.ended = true }

// Ended reports whether End has been called.
func (b *Buffer) Ended() bool { return b.ended }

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
		return e.batch, nil
	}
	return b.spill.read(e.spilled, e.span)
}

func (b *Buffer) due(e *entry) bool { return b.ended || e.span.From.Compare(b.next) == 0 }

// Close removes the temporary file.
func (b *Buffer) Close() { b.spill.close() }

type entry struct {
	span    vec.Span
	batch   *vec.Batch
	size    int
	spilled extent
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
	(*q)[last], *q = nil, (*q)[:last]
	return e
}
