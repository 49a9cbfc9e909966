package columnarreader

import (
	"context"
	"errors"
	"sync/atomic"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// KeptFooters is how many files keep the footer that planning parsed. So do further ones, while those describe at most
// keptChunks column chunks together. The rest parse theirs again when they are read, so that a large glob does not hold
// them all.
const KeptFooters, keptChunks = 16, 1 << 15

// file is a source file with its outline.
type file struct {
	source.File
	columnar.Outline
	// parsed is nil unless planning read the footer and kept it.
	parsed columnar.Footer
	// columns is the outline's Fields, followed by the pandas index if that is read. Only then is firstRows set, to the
	// number of each part's first row in the file.
	columns   []columnar.Field
	firstRows []int64
}

// outlineFiles recalls or reads the outline of each file, and reports every file for which that fails.
func outlineFiles(format columnar.Format, b *ops.Binder, path ops.Files) (files []*file, ok bool) {
	keys := make([]string, len(path.List))
	for i, from := range path.List {
		keys[i] = format.Key + from.Hash
	}
	files = make([]*file, len(keys))
	failures := make([]error, len(keys))
	var chunks atomic.Int64
	source.Each(b.Context, b.Memory, keys, func(i int, memory source.Memory) bool {
		files[i], failures[i] = outlineFile(b.Context, format, path.List[i], memory)
		if f := files[i]; f != nil && i >= KeptFooters && chunks.Add(int64(len(f.Fields)*max(len(f.Parts), 1))) > keptChunks {
			f.parsed = nil
		}
		return true
	})
	err := b.Context.Err()
	if err == nil {
		err = errors.Join(failures...)
	}
	b.Check(path.Line, err)
	return files, err == nil
}

func outlineFile(ctx context.Context, format columnar.Format, from source.File, memory source.Memory) (*file, error) {
	var parsed columnar.Footer
	outline, err := remembered(ctx, memory, format.Key, from, func(handle source.Handle) (_ columnar.Outline, err error) {
		if parsed, err = parseFooter(format, handle, from.Size); err != nil {
			return columnar.Outline{}, err
		}
		return parsed.Outline(), nil
	})
	if err != nil {
		return nil, err
	}
	return &file{File: from, Outline: outline, parsed: parsed, columns: outline.Fields}, nil
}

// remembered returns a fact about a file's content, and calls find only if the memory lacks it.
func remembered[T any](ctx context.Context, memory source.Memory, kind string, from source.File, find func(source.Handle) (T, error)) (T, error) {
	key := kind + from.Hash
	if fact, ok := source.RecallJSON[T](ctx, memory, key); ok {
		return fact, nil
	}
	fact, err := source.Inspect(ctx, from, source.CannotRead, find)
	if err == nil {
		source.RememberJSON(ctx, memory, key, fact)
	}
	return fact, err
}

// parseFooter calls the format's parser, which may panic on a damaged file, and checks the names that it found.
func parseFooter(format columnar.Format, handle source.Handle, size int64) (_ columnar.Footer, err error) {
	defer columnar.Catch(&err)
	parsed, err := format.Footer(handle, size)
	if err != nil {
		return nil, err
	}
	for _, f := range parsed.Outline().Fields {
		if !validNames(vec.Field{Name: f.Name, Type: f.Type}) {
			return nil, columnar.Damaged("a name in column %q is not UTF-8", f.Name)
		}
	}
	return parsed, nil
}

func validNames(f vec.Field) bool {
	for _, member := range f.Type.Fields() {
		if !validNames(member) {
			return false
		}
	}
	return utf8.ValidString(f.Name)
}
