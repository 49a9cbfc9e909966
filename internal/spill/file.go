package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
)

// File holds batches. One goroutine writes, and any may read.
type File struct {
	space *Space
	file  *os.File // nil until the first write
	size  int64
	types []vec.Type
}

// File returns an empty file.
func (s *Space) File() *File { return &File{space: s} }

// Block is a batch in a file, less its span.
type Block struct {
	// Rows and Size are the batch's.
	Rows, Size int

	file           *File
	offset, length int64
	checksum       uint64
	packed         bool
	// types has an unknown type for each column that the batch lacks.
	types []vec.Type
}

// Write adds a batch.
func (f *File) Write(b *vec.Batch) (_ Block, err error) {
	if f.file == nil {
		if f.file, err = createNameless(f.space.dir); err != nil {
			return Block{}, f.failure(err)
		}
		f.space.open.Store(f, nil)
	}
	s := scratches.Get().(*scratch)
	defer s.release()
	s.plain = s.plain[:0]
	types := make([]vec.Type, len(b.Cols))
	for c, col := range b.Cols {
		if col != nil {
			s.plain, types[c] = appendVector(s.plain, col), col.Type
		}
	}
	data, packed := s.pack()
	if _, err := f.file.Write(data); err != nil {
		return Block{}, f.failure(err)
	}
	if !slices.Equal(types, f.types) {
		f.types = types
	}
	block := Block{
		Rows: b.Rows, Size: b.Size(), file: f, offset: f.size, length: int64(len(data)), checksum: xxh3.Hash(data), packed: packed, types: f.types,
	}
	f.size += block.length
	f.space.written.Add(block.length)
	f.space.untold.Add(block.length)
	return block, nil
}

func (f *File) failure(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the path names no file that the user could find
	}
	return fmt.Errorf("spilling rows to %s: %w", f.space.dir, err)
}

// Read returns the batch, while its file is open.
func (b Block) Read() (*vec.Batch, error) {
	data, err := b.plain()
	if err != nil {
		return nil, b.file.failure(err)
	}
	batch := &vec.Batch{Cols: make([]*vec.Vector, len(b.types)), Rows: b.Rows}
	for c, t := range b.types {
		if t.Known() {
			batch.Cols[c] = takeVector(&data, t, b.Rows)
		}
	}
	return batch, nil
}

// plain returns the block's bytes as they were before packing, in memory of their own.
func (b Block) plain() ([]byte, error) {
	if !b.packed {
		data := make([]byte, b.length)
		return data, b.fill(data)
	}
	s := scratches.Get().(*scratch)
	defer s.release()
	s.packed = vec.Resize(s.packed, int(b.length))
	if err := b.fill(s.packed); err != nil {
		return nil, err
	}
	return s.unpack()
}

func (b Block) fill(data []byte) error {
	if _, err := b.file.file.ReadAt(data, b.offset); err != nil {
		return err
	}
	if xxh3.Hash(data) != b.checksum {
		return errors.New("the disk gave back other bytes than it was given")
	}
	return nil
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
