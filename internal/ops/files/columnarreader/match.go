package columnarreader

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops/columnmatch"
	"github.com/reprise-flow/reprise/internal/vec"
)

// absent marks a file that lacks a column, or has it with the null type.
const absent = -1

// column is a column of all files together, with its place in each.
type column struct {
	columnar.Column
	// fields has, for each file, the column's place among that file's columns, or absent.
	fields []int
	// problem says why the column cannot be read. It matters only if the column is chosen.
	problem error
	// lastIn is the last file that it was found in.
	lastIn *file
}

// newColumn returns a column that none of some files has yet.
func newColumn(name string, files int) *column {
	return &column{Column: columnar.Column{Name: name}, fields: slices.Repeat([]int{absent}, files)}
}

// match lists the files' columns in the order in which they first appear.
func match(files []*file) []*column {
	var columns []*column
	var known vec.Finder
	var targets []int
	for n, f := range files {
		// Most files have the names of the one before. If that added no column, they match in the same way.
		if n == 0 || slices.Contains(targets, columnmatch.New) || !slices.EqualFunc(f.columns, files[n-1].columns, sameName) {
			targets = targetsOf(f, &known)
		}
		for i, target := range targets {
			fd := f.columns[i]
			if target == columnmatch.New {
				if known.Index(fd.Name) < 0 { // or else this file has the name twice
					known.Add(vec.Field{Name: fd.Name})
					columns = append(columns, newColumn(fd.Name, len(files)))
				}
				target = known.Index(fd.Name)
			}
			c := columns[target]
			if c.lastIn == f {
				fd.Unsupported = "appears twice"
			}
			if fd.Unsupported != "" && c.problem == nil {
				c.problem = fmt.Errorf("column %q of %s %s; leave it out with `columns`", fd.Name, f.Name, fd.Unsupported)
			}
			c.lastIn = f
			if fd.Type.Known() {
				c.fields[n] = i
			}
		}
	}
	return columns
}

func sameName(a, b columnar.Field) bool { return a.Name == b.Name }

func targetsOf(f *file, known *vec.Finder) []int {
	names := make([]string, len(f.columns))
	for i, fd := range f.columns {
		names[i] = fd.Name
	}
	return columnmatch.Rules{ExactAccents: true}.Targets(known, names)
}
