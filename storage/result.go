package storage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Result is a complete result, open for reading by any number of goroutines.
type Result struct {
	*Manifest
	files []*os.File
	// schemaMessage begins each file's stream.
	schemaMessage []byte
}

// Open opens a result, and checks all of it but the batches themselves.
func (w *Warehouse) Open(location string) (*Result, error) {
	m, err := w.Manifest(location)
	if err != nil {
		return nil, err
	}
	r := &Result{Manifest: m}
	for _, f := range m.Files {
		if err := r.open(w.Path(location, f.Name), f); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

func (r *Result) open(name string, f File) error {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return damaged("%s is gone", f.Name)
	} else if err != nil {
		return err
	}
	r.files = append(r.files, file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() != f.Size {
		return damaged("%s has %d bytes in place of %d", f.Name, info.Size(), f.Size)
	}
	frame := make([]byte, f.Head+f.Tail)
	if err := errors.Join(readAt(file, frame[:f.Head], 0), readAt(file, frame[f.Head:], f.Size-f.Tail)); err != nil {
		return err
	}
	if xxh3.Hash(frame) != f.Checksum {
		return damaged("%s fails its checksum", f.Name)
	}
	r.schemaMessage = frame[magicSize:f.Head]
	return nil
}

func readAt(file *os.File, into []byte, offset int64) error {
	_, err := file.ReadAt(into, offset)
	if errors.Is(err, io.EOF) {
		return damaged("a file was cut short")
	}
	return err
}

// scratch holds buffers for a batch's bytes. The IPC reader copies what it keeps.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

// withBlock calls use with the verified bytes of batch i.
func (r *Result) withBlock(i int, use func([]byte) error) error {
	b, buffer := r.Batches[i], scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(b.Length))[:b.Length]
	if err := readAt(r.files[b.File], *buffer, b.Offset); err != nil {
		return err
	}
	if xxh3.Hash(*buffer) != b.Checksum {
		return damaged("a batch in %s fails its checksum", r.Files[b.File].Name)
	}
	return use(*buffer)
}

// Verify checks every batch against its checksum.
func (r *Result) Verify(ctx context.Context) error {
	for i := range r.Batches {
		if err := r.withBlock(i, func([]byte) error { return ctx.Err() }); err != nil {
			return err
		}
	}
	return nil
}

// Record returns batch i as Arrow.
func (r *Result) Record(i int) (record arrow.Record, err error) {
	err = r.withBlock(i, func(block []byte) error {
		stream, err := ipc.NewReader(io.MultiReader(bytes.NewReader(r.schemaMessage), bytes.NewReader(block)))
		if err == nil {
			record, err = stream.Read()
		}
		if err != nil || record.NumRows() != r.Batches[i].Rows {
			return damaged("batch %d is not what the manifest says", i)
		}
		return nil
	})
	return record, err
}

// Batch returns the wanted columns of batch i, with its span.
func (r *Result) Batch(i int, wanted vec.Columns) (*vec.Batch, error) {
	record, err := r.Record(i)
	if err != nil {
		return nil, err
	}
	b, block := vec.FromArrow(r.Schema, record, wanted), r.Batches[i]
	b.Span.From = vec.Position{block.Position}
	if block.Ordered && i == len(r.Batches)-1 {
		b.Span.To = vec.End
	} else if block.Ordered {
		b.Span.To = vec.Position{block.Position + 1}
	}
	return b, nil
}

// Close releases the files.
func (r *Result) Close() {
	for _, f := range r.files {
		_ = f.Close()
	}
}
