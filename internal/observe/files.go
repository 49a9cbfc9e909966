package observe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
)

const (
	isFile   = "file"
	isFolder = "folder"
	// isSpecial is a pipe, a socket or a device, which must not be opened to be hashed.
	isSpecial = "special"
	// mostLinks is how many symbolic links Linux follows in one path.
	mostLinks = 40
	// smallFile is the size up to which a file that was only asked about is hashed. A program such as make decides by a
	// file's time, for which its content is the nearest thing that survives a copy.
	smallFile = 1 << 20
)

func presence(path string) string {
	switch info, err := os.Stat(path); {
	case err != nil:
		return failure(err)
	case info.IsDir():
		return isFolder
	case !info.Mode().IsRegular():
		return isSpecial
	}
	return isFile
}

func failure(err error) string {
	if errors.Is(err, fs.ErrPermission) {
		return "forbidden"
	}
	return absent
}

func (v *View) content(name string) sight {
	if f := v.restoredAt(name); f.GetHash() != "" {
		return sight{value: f.Hash}
	}
	if state := v.presence(name); state != isFile {
		return sight{value: state}
	}
	f, err := source.Fingerprint(v.ctx, v.path(name), name, v.memory)
	if err != nil {
		return sight{failure(err), func(context.Context) bool { return errors.Is(err, fs.ErrPermission) }}
	}
	return sight{f.Hash, func(ctx context.Context) bool { return f.Verify(ctx) == nil }}
}

func (v *View) status(name string) sight {
	size := v.restoredAt(name).GetSize()
	if info, err := os.Stat(v.path(name)); err == nil && info.Mode().IsRegular() && v.restoredAt(name) == nil {
		size = info.Size()
	}
	if size > smallFile {
		return sight{value: fmt.Sprint(size, " bytes")}
	}
	return v.content(name)
}

func (v *View) journal(name string) sight {
	if info, err := os.Stat(v.path(name)); err != nil || info.Size() == 0 {
		return sight{value: absent}
	}
	return sight{value: v.content(name).value}
}

func (v *View) asFolder(name string) sight {
	if v.presence(name) != isFolder {
		return sight{value: absent}
	}
	return sight{value: isFolder}
}

func (v *View) link(name string) sight {
	if target := v.restored[v.absolute(name)].GetTarget(); len(target) > 0 {
		return sight{value: linkValue(string(target))}
	}
	target, err := os.Readlink(v.path(name))
	if err != nil {
		return sight{value: failure(err)}
	}
	return sight{value: linkValue(target)}
}

func linkValue(target string) string { return strings.ToValidUTF8(target, "?") }

func (v *View) nearest(name string) sight {
	for dir := source.Resolve(v.dir); ; dir = filepath.Dir(dir) {
		if found := v.content(filepath.Join(dir, name)); found.value != absent || dir == filepath.Dir(dir) {
			return found
		}
	}
}

// expand returns the files that a path, a folder or a glob stands for. Links to folders are followed once each.
func (v *View) expand(name string, visited map[string]bool) (files []string) {
	path := v.path(name)
	if presence(path) == absent && strings.ContainsAny(name, "*?[{") {
		files, _ = source.Expand(v.dir, name) // a glob may match nothing
		return files
	}
	if presence(path) != isFolder {
		return []string{name}
	}
	if resolved := source.Resolve(path); !visited[resolved] {
		visited[resolved] = true
		entries, _ := entriesOf(path)
		for _, e := range entries {
			files = append(files, v.expand(filepath.Join(name, e.Name()), visited)...)
		}
	}
	return files
}

func (v *View) matches(name string) sight {
	files := v.expand(name, map[string]bool{})
	if slices.Equal(files, []string{name}) {
		return v.content(name)
	}
	var parts []string
	var sights []sight
	for _, file := range files {
		seen := v.content(file)
		parts = append(parts, file, seen.value)
		sights = append(sights, seen)
	}
	return sight{digest(parts...), func(ctx context.Context) bool {
		return slices.Equal(files, v.expand(name, map[string]bool{})) &&
			!slices.ContainsFunc(sights, func(s sight) bool { return s.still != nil && !s.still(ctx) })
	}}
}
