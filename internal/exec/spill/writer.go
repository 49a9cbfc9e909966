package spill

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// mostPacked is the size of the largest block that is compressed. Only huge rows make a larger one, which is
	// written directly to avoid a second copy in memory.
	mostPacked = 16 << 20
	// writeBytes is how much a writer gathers for one call to the system.
	writeBytes = 256 << 10
)

// writer encodes batches as blocks, and buffers them. They can be read only after flush.
type writer struct {
	// pending holds the bytes that are still to be written to file, and plain the uncompressed encoding of the last
	// block.
	file           *File
	pending, plain []byte
}

var writers = sync.Pool{New: func() any { return new(writer) }}

func newWriter() *writer { return writers.Get().(*writer) }

func (w *writer) release() {
	w.file = nil
	w.pending = w.pending[:0]
	if cap(w.plain) <= mostPacked {
		writers.Put(w)
	}
}

func (w *writer) add(f *File, b *vec.Batch) (Block, error) {
	if f != w.file || len(w.pending) >= writeBytes {
		if err := w.flush(); err != nil {
			return Block{}, err
		}
	}
	w.file = f
	w.plain = w.plain[:0]
	for _, col := range b.Cols {
		if col != nil {
			w.plain = appendVector(w.plain, col)
		}
	}
	block := Block{Rows: b.Rows, Size: b.Size(), file: f, offset: w.end(), types: f.typesOf(b)}
	if len(w.plain) > mostPacked {
		block.length = int64(len(w.plain))
		block.checksum = xxh3.Hash(w.plain)
		if err := w.flush(); err != nil {
			return Block{}, err
		}
		return block, f.Append(w.plain)
	}
	start := len(w.pending)
	block.packed = w.pack()
	block.length = int64(len(w.pending) - start)
	block.checksum = xxh3.Hash(w.pending[start:])
	return block, nil
}

// end returns the size that the file of the last block will have.
func (w *writer) end() int64 { return w.file.size + int64(len(w.pending)) }

// pack appends plain to pending, compressed if that saves a quarter of its size. When rows spill there is no memory to
// spare for the system's file cache, so every byte really goes to the disk.
func (w *writer) pack() (packed bool) {
	start := len(w.pending)
	w.pending = slices.Grow(w.pending, s2.MaxEncodedLen(len(w.plain)))
	if data := s2.Encode(w.pending[start:cap(w.pending)], w.plain); 4*len(data) < 3*len(w.plain) {
		w.pending = w.pending[:start+len(data)]
		return true
	}
	w.pending = append(w.pending, w.plain...)
	return false
}

func (w *writer) flush() error {
	if w.file == nil {
		return nil
	}
	err := w.file.Append(w.pending)
	w.pending = w.pending[:0]
	return err
}
