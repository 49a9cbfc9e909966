package textin

import (
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Place is where a column is: in which file, and which of its columns.
type Place struct{ File, Column int }

// ColumnIn returns a column's place in one file, or -1. Its places are in the order of the files.
func ColumnIn(places []Place, file int) int {
	if i, ok := slices.BinarySearchFunc(places, file, func(p Place, file int) int { return p.File - file }); ok {
		return places[i].Column
	}
	return -1
}

// Columns are those of all files, in the order in which they first appear.
type Columns struct {
	// Schema has a type only where one is declared.
	Schema vec.Schema
	Places [][]Place

	exact map[string]int
}

// Match joins the columns of several files by name, and without regard to case if that leaves one match. Each file's
// names are distinct, but for empty ones, which are left out.
func Match(b *operator.Binder, path operator.Files, names [][]string) (c *Columns, ok bool) {
	c = &Columns{exact: map[string]int{}}
	folded := map[string][]int{}
	for file, names := range names {
		spellings := map[string]int{}
		for _, name := range names {
			spellings[strings.ToLower(name)]++
		}
		for column, name := range names {
			if name == "" {
				continue
			}
			i, found := c.exact[name]
			if lower := strings.ToLower(name); !found && len(folded[lower]) == 1 && spellings[lower] == 1 {
				i = folded[lower][0]
			} else if !found {
				i = len(c.Schema)
				c.Schema, c.Places = append(c.Schema, vec.Field{Name: name}), append(c.Places, nil)
				c.exact[name], folded[lower] = i, append(folded[lower], i)
			}
			c.Places[i] = append(c.Places[i], Place{file, column})
		}
		if len(c.Schema) > vec.MaxColumns {
			b.Errorf(path.Line, "with %s, the files have more than the limit of %d columns", path.List[file].Name, vec.MaxColumns)
			return nil, false
		}
	}
	return c, true
}

// Declared returns the columns that the setting types names, which no file has.
func Declared(types []operator.Entry[vec.Type]) *Columns {
	c := &Columns{Places: make([][]Place, len(types))}
	for _, e := range types {
		c.Schema = append(c.Schema, vec.Field{Name: e.Name, Type: e.Value})
	}
	return c
}

// Find resolves a name that a setting gives, or reports why it cannot.
func (c *Columns) Find(b *operator.Binder, name string, line operator.Line) (index int, ok bool) {
	if i, ok := c.exact[name]; ok {
		return i, true
	}
	return b.Column(c.Schema, operator.Column{Name: name, Line: line})
}

// Declare gives the columns the types that the setting types names.
func (c *Columns) Declare(b *operator.Binder, types []operator.Entry[vec.Type]) {
	for _, e := range types {
		if i, ok := c.Find(b, e.Name, e.Line); ok && c.Schema[i].Type.Known() {
			b.Errorf(e.Line, "column %q is in types twice", c.Schema[i].Name)
		} else if ok {
			c.Schema[i].Type = e.Value
		}
	}
}
