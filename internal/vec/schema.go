package vec

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise-flow/reprise/internal/suggest"
)

// Field is a column's name and type.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Schema lists a table's columns in order. No two have exactly the same name.
type Schema []Field

// Names returns the columns' names.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// Types returns the columns' types.
func (s Schema) Types() []Type {
	types := make([]Type, len(s))
	for i, f := range s {
		types[i] = f.Type
	}
	return types
}

// Pick returns the listed columns.
func (s Schema) Pick(columns []int) Schema {
	picked := make(Schema, len(columns))
	for i, c := range columns {
		picked[i] = s[c]
	}
	return picked
}

// Index returns the column with exactly this name, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s, func(f Field) bool { return f.Name == name })
}

// Find resolves a name that a user wrote: exactly, else without regard to case, or to how an accent is
// encoded, if only one column matches.
func (s Schema) Find(name string) (int, error) {
	if i := s.Index(name); i >= 0 {
		return i, nil
	}
	found, composed := -1, norm.NFC.String(name)
	for i, f := range s {
		if !strings.EqualFold(norm.NFC.String(f.Name), composed) {
			continue
		}
		if found >= 0 {
			return -1, fmt.Errorf("column %q could be %q or %q; write it in the same case", name, s[found].Name, f.Name)
		}
		found = i
	}
	if found < 0 {
		return -1, suggest.Unknown("column", name, s.Names())
	}
	return found, nil
}

// Columns marks some of a schema's columns.
type Columns []bool

// None returns a set over this schema with no column marked.
func (s Schema) None() Columns { return make(Columns, len(s)) }

// All returns a set over this schema with every column marked.
func (s Schema) All() Columns { return slices.Repeat(Columns{true}, len(s)) }

// Add marks every column that other marks.
func (c Columns) Add(other Columns) {
	for i, marked := range other {
		c[i] = c[i] || marked
	}
}
