package columnarreader

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/vec"
)

// table is a bound reader: the files and columns to read, and the parts that workers take one at a time.
type table struct {
	format  columnar.Format
	files   []*file
	columns []*column
	schema  vec.Schema
	parts   []place
	filler  partition.Filler
}

// place identifies a part: its file's place in the table, and its own in the file.
type place struct{ file, part int }

func newTable(format columnar.Format, files []*file, columns []*column, schema vec.Schema) *table {
	t := &table{format: format, files: files, columns: columns, schema: schema}
	for n, f := range files {
		for p, size := range f.Parts {
			if size > 0 {
				t.parts = append(t.parts, place{n, p})
			}
		}
	}
	return t
}

func (t *table) start(env ops.Env) ops.Factory {
	footers := make([]sharedFooter, len(t.files))
	units := make([]int, len(t.files))
	for _, at := range t.parts {
		footers[at.file].users++
		units[at.file]++
	}
	return ops.ScanAhead(env, t.schema, units, t.openedEarly(env), func(unit int) (ops.Unit, error) {
		at := t.parts[unit]
		if !t.foldersMatter(at.file, env) {
			return ops.Stretch(0, 0, env.BatchRows, nil), nil
		}
		part, err := t.open(at, env, &footers[at.file])
		if err != nil {
			return nil, err
		}
		return t.filler.Fill(part, at.file, env.Wanted[0]), nil
	})
}

// slices returns one for each file.
func (t *table) slices() []ops.Slice {
	all := make([]ops.Slice, len(t.files))
	var description []byte
	for n, f := range t.files {
		description = append(description[:0], f.Hash...)
		for i, c := range t.columns {
			if c.fields[n] != absent {
				description = append(ops.DescribeColumn(description, t.schema[i].Name, c.fields[n]), f.columns[c.fields[n]].Revision...)
			}
		}
		all[n] = ops.Slice{File: n, Key: ops.NewSliceKey(t.filler.Describe(description, t.schema, n))}
	}
	return all
}

// sharedFooter parses a file's footer once for all of its parts, and lets go of it when the last has taken it.
type sharedFooter struct {
	mu     sync.Mutex
	users  int
	parsed columnar.Footer
}

// take returns the footer for one part, and parses it unless planning or an earlier part has.
func (s *sharedFooter) take(ctx context.Context, format columnar.Format, f *file) (columnar.Footer, error) {
	if f.parsed != nil {
		return f.parsed, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parsed == nil {
		handle, err := f.Open(ctx)
		if err != nil {
			return nil, err
		}
		defer handle.Close()
		parsed, err := parseFooter(format, handle, f.Size)
		if err != nil {
			return nil, err
		}
		if now := parsed.Outline(); !slices.Equal(now.Fields, f.Fields) || !slices.Equal(now.Parts, f.Parts) {
			return nil, errors.New("its footer is not the one that the run was planned with")
		}
		s.parsed = parsed
	}
	parsed := s.parsed
	s.users--
	if s.users == 0 {
		s.parsed = nil
	}
	return parsed, nil
}

// size returns the size of all parts, in the format's own measure.
func (t *table) size() (total int64) {
	for _, at := range t.parts {
		total += t.files[at.file].Parts[at.part]
	}
	return total
}
