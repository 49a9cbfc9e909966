package partition

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Folders holds what the key=value folders above a reader's files say.
type Folders struct {
	path ops.Files
	// files has those that are read, and then those that are skipped. All have a say in the types of the keys' columns.
	files []source.File
	// keys are in the order in which they first appear.
	keys []*key
}

// key is the left side of some folders' names.
type key struct {
	// name is that of its column.
	name string
	// values has the decoded right side for each file, by its place in the list, that lies in such a folder.
	values map[int]string
	// repeatedIn is "", or a file that lies in two such folders with different values.
	repeatedIn string
	// isPath marks the column of `filename`, which is no folder's key. Its values are the files' whole paths.
	isPath bool
}

// Find reads the names of the folders above a reader's files, unless the setting `partitions` is false.
func Find(b *ops.Binder, path ops.Files, partitions *bool) *Folders {
	if partitions != nil && !*partitions {
		return &Folders{path: path}
	}
	f := find(b.Dir, slices.Concat(path.List, path.Skipped))
	f.path = path
	return f
}

func find(dir string, files []source.File) *Folders {
	f := &Folders{files: files}
	shared := sharedFolder(dir, files)
	for i, file := range files {
		name := file.Name
		if !strings.Contains(name, "=") {
			continue
		}
		if filepath.IsAbs(name) {
			name = strings.TrimPrefix(filepath.Clean(name), shared)
		}
		parts := strings.Split(filepath.ToSlash(name), "/")
		for _, folder := range parts[:len(parts)-1] {
			f.add(i, folder)
		}
	}
	return f
}

// sharedFolder returns the innermost folder that holds both the workflow and all files that are named by absolute
// paths. Its name, and those above, tell where the project is and not what a table holds.
func sharedFolder(dir string, files []source.File) string {
	for _, file := range files {
		for filepath.IsAbs(file.Name) && dir != filepath.Dir(dir) && !strings.HasPrefix(file.Path, dir+string(filepath.Separator)) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

// add notes a folder above a file, if its name is a key and a value. Writers escape any further =.
func (f *Folders) add(file int, folder string) {
	name, value, isPair := strings.Cut(folder, "=")
	if !isPair || name == "" || strings.Contains(value, "=") || !utf8.ValidString(folder) {
		return
	}
	name, value = unescape(name), unescape(value)
	k := f.key(name)
	if k == nil {
		k = &key{name: name, values: map[int]string{}}
		f.keys = append(f.keys, k)
	}
	if outer, repeated := k.values[file]; repeated && outer != value {
		k.repeatedIn = f.files[file].Name
	}
	k.values[file] = value
}

// unescape undoes percent-encoding. A name such as 50% was not encoded, and stays.
func unescape(text string) string {
	decoded, err := url.PathUnescape(text)
	if err != nil || !utf8.ValidString(decoded) {
		return text
	}
	return decoded
}

// key returns the key that gives a column, or nil.
func (f *Folders) key(column string) *key {
	if i := slices.IndexFunc(f.keys, func(k *key) bool { return k.name == column }); i >= 0 {
		return f.keys[i]
	}
	return nil
}

// Match joins the keys to the files' own columns, as those are joined to each other. It returns the names of the rest,
// which the reader adds as columns that no file has.
func (f *Folders) Match(own vec.Schema) (added []string) {
	if len(f.keys) == 0 {
		return nil
	}
	finder := own.Finder()
	for _, k := range f.keys {
		if alike := finder.Alike(k.name); len(alike) == 1 && f.key(own[alike[0]].Name) == nil {
			k.name = own[alike[0]].Name
		}
		if finder.Index(k.name) < 0 {
			added = append(added, k.name)
		}
	}
	return added
}

// Type returns the type for a column that no file gives one: the declared type if that is known, and else one that fits
// the folders' values. It is unknown if no folder gives the column either.
func (f *Folders) Type(column string, declared vec.Type) vec.Type {
	k := f.key(column)
	if k == nil || declared.Known() {
		return declared
	} else if k.isPath {
		return vec.Text
	}
	return infer(k.values)
}

// warn says where the layout leaves a column's value in doubt. Orphan is "", or a file that gets no value at all.
func (k *key) warn(b *ops.Binder, orphan string) {
	if orphan != "" {
		b.Warn(fmt.Sprintf("%s is in no folder %s=… as other files are, so that column is null there", orphan, k.name))
	}
	if k.repeatedIn != "" {
		b.Warn(fmt.Sprintf("%s is in two folders %s=…; the inner one gives that column", k.repeatedIn, k.name))
	}
}
