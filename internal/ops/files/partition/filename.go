package partition

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// AddFilename adds the column that the setting `filename` names, unless that is nil. It holds each file's path as the
// pattern spelled it, and comes before the folders' columns. Call it before Match, with the same columns.
func (f *Folders) AddFilename(b *ops.Binder, own vec.Schema, filename *string) {
	if filename == nil {
		return
	}
	taken := slices.Clone(own)
	for _, k := range f.keys {
		taken = append(taken, vec.Field{Name: k.name})
	}
	switch name, line := *filename, b.Lines["filename"]; {
	case name == "" || name == "true" || name == "false":
		b.Errorf(line, "filename takes a name for the column of paths, as in `filename: file`, and not %q", name)
	case len(taken.Finder().Alike(name)) > 0:
		b.Errorf(line, "the files or their folders already give a column %q; set `filename` to another name", name)
	default:
		k := &key{name: name, values: make(map[int]string, len(f.path.List)), isPath: true}
		for i, file := range f.path.List {
			k.values[i] = file.Name
		}
		f.keys = slices.Insert(f.keys, 0, k)
	}
}

// pathValue returns a file's path as a column's one row. Unlike a folder's value, no path stands for null.
func pathValue(path string, t vec.Type) (*vec.Vector, error) {
	if t != vec.Text && t != vec.Bytes {
		return nil, errors.New("a path is text; take the column out of `types`")
	} else if t == vec.Text && !utf8.ValidString(path) {
		return nil, errors.New("the path is not UTF-8; rename the file, or make the column bytes in `types`")
	}
	value := vec.New(t, 0)
	value.AppendBytes([]byte(path))
	return value, nil
}
