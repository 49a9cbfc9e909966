package partition

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Table describes a reader's output, into which the folders' values go.
type Table struct {
	Schema vec.Schema
	// Holds reports whether a file has a column itself. Its own values then stand, whatever its folders say.
	Holds func(column, file int) bool
	// Parse, unless it is nil, takes the place of vec.Vector.AppendParsed for the folders' values.
	Parse func(column int, into *vec.Vector, text []byte) error
}

// Filler has the values that folders give. It is keyed by column and then by file, and each vector has one row.
type Filler map[int]map[int]*vec.Vector

// Bind parses the folders' values for the columns that a reader gives, and adds them to its key. If the reader gives no
// such column, its key does not depend on the folders.
func (f *Folders) Bind(b *ops.Binder, t Table) Filler {
	for _, assumed := range f.path.SkippedBy {
		if !f.confirms(assumed, t) {
			b.Errorf(f.path.Line, "files were skipped by the column %q, which does not come from their folders' names alone", assumed.Name)
		}
	}
	filler := Filler{}
	for column, field := range t.Schema {
		k := f.key(field.Name)
		if k == nil || !field.Type.Known() {
			continue
		}
		values := map[int]*vec.Vector{}
		orphan := ""
		var spelled []byte
		for file, from := range f.path.List {
			text, inFolder := k.values[file]
			if t.Holds(column, file) {
				continue
			} else if !inFolder {
				orphan = cmp.Or(orphan, from.Name)
				continue
			}
			value, err := k.value(t, column, text)
			if err != nil {
				b.Errorf(f.path.Line, "%s, %w", from.Name, err)
				break
			}
			values[file] = value
			spelled = fmt.Appendf(spelled, "%d %q\n", file, text)
		}
		if len(values) > 0 {
			filler[column] = values
			b.DependOnFolders(field.Name, fmt.Appendf(spelled, "%s", field.Type))
			k.warn(b, orphan)
		}
	}
	return filler
}

// value returns what the key gives to a column in one file. An error goes after the file's name in a message.
func (k *key) value(t Table, column int, text string) (value *vec.Vector, err error) {
	if k.isPath {
		if value, err = pathValue(text, t.Schema[column].Type); err != nil {
			err = fmt.Errorf("for the column %q: %w", k.name, err)
		}
	} else if value, err = t.parse(column, text); err != nil {
		err = fmt.Errorf("in its folder %s=…: %w; change `types`, or set `partitions: false`", k.name, err)
	}
	return value, err
}

func (t Table) parse(column int, text string) (*vec.Vector, error) {
	value := vec.New(t.Schema[column].Type, 0)
	switch {
	case isNull(text, value.Type):
		value.AppendNull()
		return value, nil
	case t.Parse != nil:
		return value, t.Parse(column, value, []byte(text))
	}
	return value, value.AppendParsed([]byte(text))
}

// Extent returns the statistics of a column that a file lacks: all rows have its folder's value, or else null.
func (f Filler) Extent(column, file int) vec.Extent {
	value := f[column][file]
	if value == nil || value.IsNull(0) {
		return vec.Extent{OnlyNulls: true}
	}
	return vec.Extent{Bounds: value.Gather([]int32{0, 0}), NoNulls: true}
}

// Describe appends the values that a file's folders give. It names their columns, whose places depend on the other files.
func (f Filler) Describe(description []byte, schema vec.Schema, file int) []byte {
	for column := 0; column < len(schema) && len(f) > 0; column++ {
		if value := f[column][file]; value != nil {
			description = ops.DescribeColumn(description, schema[column].Name, -1)
			description = strconv.AppendQuote(strconv.AppendBool(description, value.IsNull(0)), value.String(0))
		}
	}
	return description
}

// Fill wraps a unit that reads a file. The unit gives nulls for the columns that the file lacks, and the wrapper puts
// the folders' values in their place.
func (f Filler) Fill(unit ops.Unit, file int, wanted vec.Columns) ops.Unit {
	values := map[int]*vec.Vector{}
	for column, byFile := range f {
		if wanted[column] && byFile[file] != nil {
			values[column] = byFile[file]
		}
	}
	if len(values) == 0 {
		return unit
	}
	return &filled{Unit: unit, values: values}
}

type filled struct {
	ops.Unit
	values map[int]*vec.Vector
}

func (u *filled) Next() (*vec.Batch, error) {
	b, err := u.Unit.Next()
	if b == nil || err != nil {
		return nil, err
	}
	zeros := make([]int32, b.Rows)
	cols := slices.Clone(b.Cols)
	for column, value := range u.values {
		cols[column] = repeat(value, zeros)
	}
	return &vec.Batch{Cols: cols, Rows: b.Rows, Faults: b.Faults}, nil
}

// repeat returns a vector's one row, repeated for each element of zeros, which must all be 0. Text is
// dictionary-encoded, with zeros as its codes.
func repeat(value *vec.Vector, zeros []int32) *vec.Vector {
	if value.Type.Layout() == vec.LayoutBytes && !value.IsNull(0) {
		return &vec.Vector{Type: value.Type, Len: len(zeros), Offsets: value.Offsets, Bytes: value.Bytes, Codes: zeros}
	}
	return value.Gather(zeros)
}
