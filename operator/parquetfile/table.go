package parquetfile

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// table is a bound read_parquet: what to read, and the units to read it in.
type table struct {
	files   []*file
	columns []*column
	schema  vec.Schema
	// groups lists the row groups that have rows. parquet-go fails on some that have none.
	groups []place
}

// place names a row group.
type place struct{ file, group int }

func newTable(files []*file, columns []*column) *table {
	t := &table{files: files, columns: columns, schema: schemaOf(columns)}
	for n, f := range files {
		for g, rows := range f.Rows {
			if rows > 0 {
				t.groups = append(t.groups, place{n, g})
			}
		}
	}
	return t
}

func (t *table) start(env operator.Env) operator.Factory {
	footers := make([]sharedFooter, len(t.files))
	for _, at := range t.groups {
		footers[at.file].users++
	}
	return operator.Scan(env, t.schema, len(t.groups), func(unit int) (operator.Unit, error) {
		at := t.groups[unit]
		g := newRowGroup(t, at, env)
		if err := g.open(&footers[at.file]); err != nil {
			g.Close()
			return nil, blame(context.Background(), g.file.File, err)
		}
		return g, nil
	})
}

// sharedFooter parses a file's footer once for all of its row groups, and lets go of it when the last has taken it.
type sharedFooter struct {
	mu     sync.Mutex
	users  int
	parsed *footer
}

func (s *sharedFooter) take(f *file) (*footer, error) {
	if f.parsed != nil {
		return f.parsed, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parsed == nil {
		parsed, err := readFooter(context.Background(), f.File)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(parsed.Fields, f.Fields) || !slices.Equal(parsed.Rows, f.Rows) {
			return nil, errors.New("its footer is not the one that the run was planned with")
		}
		s.parsed = parsed
	}
	parsed := s.parsed
	if s.users--; s.users == 0 {
		s.parsed = nil
	}
	return parsed, nil
}
