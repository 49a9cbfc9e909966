package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// File holds batches. One goroutine writes, and any may read.
type File struct {
	space *Space
	file  *os.File // nil until the first write
	size  int64
	// types are the column types of the last block. The next usually has the same, and then shares the slice.
	types []vec.Type
}

// File returns an empty file.
func (s *Space) File() *File { return &File{space: s} }

// Write adds a batch.
func (f *File) Write(b *vec.Batch) (Block, error) {
	w := newWriter()
	defer w.release()
	block, err := w.add(f, b)
	if err != nil {
		return Block{}, err
	}
	return block, w.flush()
}

// typesOf returns the types of a batch's columns, with the unknown type for each column that it lacks.
func (f *File) typesOf(b *vec.Batch) []vec.Type {
	if !slices.EqualFunc(f.types, b.Cols, func(t vec.Type, col *vec.Vector) bool { return t == typeOf(col) }) {
		f.types = make([]vec.Type, len(b.Cols))
		for c, col := range b.Cols {
			f.types[c] = typeOf(col)
		}
	}
	return f.types
}

func typeOf(col *vec.Vector) vec.Type {
	if col == nil {
		return vec.Type{}
	}
	return col.Type
}

// ReadAt reads bytes from Append.
func (f *File) ReadAt(into []byte, offset int64) error {
	_, err := f.file.ReadAt(into, offset)
	return err
}

// Append adds bytes as they are, for a file that holds no batches.
func (f *File) Append(data []byte) (err error) {
	if f.file == nil {
		err = f.space.Relief.Retry(f.space.dir, func() (err error) {
			f.file, err = CreateNameless(f.space.dir)
			return err
		})
		if err != nil {
			return f.failure(err)
		}
		f.space.open.Store(f, nil)
	}
	if _, err := f.space.Relief.Write(f.space.dir, f.file, data); err != nil {
		return f.failure(err)
	}
	f.size += int64(len(data))
	f.space.written.Add(int64(len(data)))
	f.space.untold.Add(int64(len(data)))
	return nil
}

func (f *File) failure(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the path names no file that the user could find
	}
	return fmt.Errorf("spilling rows to %s: %w", f.space.dir, err)
}

// Close frees the file's room on disk. That can take a second for each gigabyte, so only the space's Close waits for it.
func (f *File) Close() {
	if _, open := f.space.open.LoadAndDelete(f); open {
		f.space.chores.Go(func() { _ = f.file.Close() })
	}
}
