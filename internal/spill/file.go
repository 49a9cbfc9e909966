package spill

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// File holds batches, each as an Arrow stream of the columns that it has. One goroutine writes, and any may read.
type File struct {
	space   *Space
	file    *os.File // nil until the first write
	size    int64
	present vec.Columns
	scratch bytes.Buffer
}

// File returns an empty file.
func (s *Space) File() *File { return &File{space: s} }

// Block is a batch in a file, less its span.
type Block struct {
	// Rows and Size are the batch's.
	Rows, Size int

	file           *os.File
	offset, length int64
	present        vec.Columns
}

// Write adds a batch.
func (f *File) Write(b *vec.Batch) (Block, error) {
	f.scratch.Reset()
	present, err := b.Encode(&f.scratch)
	if err == nil && f.file == nil {
		if f.file, err = createNameless(f.space.dir); err == nil {
			f.space.open.Store(f, nil)
		}
	}
	if err == nil {
		_, err = f.file.Write(f.scratch.Bytes())
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the path names no file that the user could find
	}
	if err != nil {
		return Block{}, fmt.Errorf("spilling rows to %s: %w", f.space.dir, err)
	}
	if !slices.Equal(present, f.present) {
		f.present = present
	}
	block := Block{Rows: b.Rows, Size: b.Size(), file: f.file, offset: f.size, length: int64(f.scratch.Len()), present: f.present}
	f.size += block.length
	f.space.written.Add(block.length)
	return block, nil
}

// Read returns the batch, while its file is open.
func (b Block) Read() (*vec.Batch, error) {
	batch, err := vec.Decode(io.NewSectionReader(b.file, b.offset, b.length), b.present, vec.Span{})
	if err != nil {
		return nil, fmt.Errorf("reading spilled rows: %w", err)
	}
	return batch, nil
}

// Close frees the file's room on disk.
func (f *File) Close() {
	if _, open := f.space.open.LoadAndDelete(f); open {
		_ = f.file.Close()
	}
}

// Run is some rows on disk.
type Run []Block

// Total adds up the blocks' Rows and Size.
func (r Run) Total() (rows, size int) {
	for _, block := range r {
		rows, size = rows+block.Rows, size+block.Size
	}
	return rows, size
}

// Each reads the blocks in turn, and calls pause after each.
func (r Run) Each(pause func() error, take func(*vec.Batch) error) error {
	for _, block := range r {
		b, err := block.Read()
		if err == nil {
			err = take(b)
		}
		if err == nil {
			err = pause()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
