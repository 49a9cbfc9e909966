package textreader

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/columnmatch"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Place is where a column is: in which file, and which of its columns.
type Place struct{ File, Column int }

// FindPlace returns which of a column's places is in a file, or -1. The places must be in the order of the files.
func FindPlace(places []Place, file int) int {
	if file < len(places) && places[file].File == file { // as when all files have the column
		return file
	}
	if i, ok := slices.BinarySearchFunc(places, file, func(p Place, file int) int { return p.File - file }); ok {
		return i
	}
	return -1
}

// ColumnIn returns a column's place in one file, or -1 if that file lacks it.
func ColumnIn(places []Place, file int) int {
	if i := FindPlace(places, file); i >= 0 {
		return places[i].Column
	}
	return -1
}

// Columns are those of all files, in the order in which they first appear. Each has a type only if one is declared.
type Columns struct {
	vec.Finder
	// Places has, for each column, where it is in each file that has it.
	Places [][]Place
}

// Match joins the columns of several files by name, and without regard to case if that leaves one match. Each file's
// names are distinct, but for empty ones, which are left out.
func Match(b *ops.Binder, path ops.Files, names [][]string) (c *Columns, ok bool) {
	c = &Columns{}
	var targets []int
	for file := range names {
		// Most files have the names of the one before. If that added no column, they match in the same way.
		if file == 0 || slices.Contains(targets, columnmatch.New) || !slices.Equal(names[file], names[file-1]) {
			targets = columnmatch.Rules{}.Targets(&c.Finder, names[file])
		}
		c.addFile(file, names[file], targets)
		if len(c.Schema) > vec.MaxColumns {
			b.Errorf(path.Line, "with %s, the files have more than the limit of %d columns", path.List[file].Name, vec.MaxColumns)
			return nil, false
		}
	}
	return c, true
}

func (c *Columns) addFile(file int, names []string, targets []int) {
	for column, target := range targets {
		place := Place{file, column}
		if target != columnmatch.New {
			c.Places[target] = append(c.Places[target], place)
		} else if names[column] != "" {
			c.Append(names[column], place)
		}
	}
}

// Append adds a column, which may be in no file.
func (c *Columns) Append(name string, places ...Place) {
	c.Add(vec.Field{Name: name})
	c.Places = append(c.Places, places)
}

// Resolve finds a name that a setting gives, or reports why it cannot.
func (c *Columns) Resolve(b *ops.Binder, name string, line ops.Line) (index int, ok bool) {
	index, err := c.Find(name)
	b.Check(line, err)
	return index, err == nil
}

// MayMisfit reports whether a value in a file may not fit the type that a column is declared with, if it has one.
func MayMisfit(declared vec.Field, places []Place) bool {
	return len(places) > 0 && declared.Type.Known() && declared.Type != vec.Text
}

// Declare gives the columns the types that the setting types names.
func (c *Columns) Declare(b *ops.Binder, types []ops.Entry[vec.Type]) {
	for _, e := range types {
		if i, ok := c.Resolve(b, e.Name, e.Line); ok && c.Schema[i].Type.Known() {
			b.Errorf(e.Line, "column %q is in types twice", c.Schema[i].Name)
		} else if ok {
			c.Schema[i].Type = e.Value
		}
	}
}
