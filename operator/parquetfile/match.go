package parquetfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// absent marks a file that lacks a column, or has it with Parquet's null type.
const absent = -1

// column is a column of all files together.
type column struct {
	name string
	// typ holds every file's values. It is unknown while no file has any. typedBy is the last file that changed it.
	typ     vec.Type
	typedBy *file
	// fields has, for each file, an index into its Fields or absent.
	fields []int
	// problem says why the column cannot be read. It matters only if the column is chosen.
	problem error
}

// match lists the files' columns in the order in which they first appear.
func match(files []*file) []*column {
	var columns []*column
	byName := map[string]*column{}
	for n, f := range files {
		earlier, taken := columns, map[*column]bool{}
		for i, fd := range f.Fields {
			c := byName[fd.Name]
			if c == nil {
				c = otherCase(earlier, f, fd.Name)
			}
			if c == nil {
				c = &column{name: fd.Name, fields: slices.Repeat([]int{absent}, len(files))}
				columns, byName[fd.Name] = append(columns, c), c
			}
			if taken[c] {
				fd.Unsupported = "appears twice"
			}
			taken[c] = true
			if fd.Type.Known() {
				c.fields[n] = i
			}
			if c.problem == nil {
				c.problem = c.admit(f, fd)
			}
		}
	}
	return columns
}

// otherCase returns the column whose name differs from a field's only in case, if there is no doubt on either side.
func otherCase(columns []*column, f *file, name string) *column {
	var found *column
	for _, c := range columns {
		if strings.EqualFold(c.name, name) {
			if found != nil {
				return nil
			}
			found = c
		}
	}
	rival := func(fd field) bool { return fd.Name != name && strings.EqualFold(fd.Name, name) }
	if found == nil || slices.ContainsFunc(f.Fields, rival) {
		return nil
	}
	return found
}

// admit widens the column's type for one more file.
func (c *column) admit(f *file, fd field) error {
	switch {
	case fd.Unsupported != "":
		return fmt.Errorf("column %q of %s %s; leave it out with `columns`", fd.Name, f.Name, fd.Unsupported)
	case !fd.Type.Known():
	case !c.typ.Known():
		c.typ, c.typedBy = fd.Type, f
	default:
		t, ok := widest(c.typ, fd.Type)
		if !ok {
			return fmt.Errorf("column %q is %s in %s but %s in %s, and no type holds both without loss; "+
				"read the files apart, or leave it out with `columns`", c.name, c.typ, c.typedBy.Name, fd.Type, f.Name)
		}
		if t != c.typ {
			c.typ, c.typedBy = t, f
		}
	}
	return nil
}
