package observe

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/atomicfile"
	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/files/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds what a view does with the files that a saved result's code wrote.

// Place returns a written file's absolute path.
func (v *View) Place(f *pb.WrittenFile) string { return v.absolute(string(f.Path)) }

// Final returns the files as some executions leave them, one after another. An append counts only on top of a file that an
// earlier one made, since the code's own logs are left alone.
func Final(executions ...[]*pb.WrittenFile) (final []*pb.WrittenFile) {
	places := map[string]int{}
	for _, f := range slices.Concat(executions...) {
		if i, known := places[string(f.Path)]; known {
			final[i] = f
		} else if !isAppend(f) {
			places[string(f.Path)] = len(final)
			final = append(final, f)
		}
	}
	return final
}

// isAppend reports whether the code only added to a file. Its content is then known by its hash alone.
func isAppend(f *pb.WrittenFile) bool { return fs.FileMode(f.Mode)&fs.ModeAppend != 0 }

// Differing returns those of some written files that are not as the code left them.
func (v *View) Differing(files []*pb.WrittenFile) (differing []*pb.WrittenFile) {
	for _, f := range files {
		s, want := Subject{File, string(f.Path)}, f.Hash
		switch fs.FileMode(f.Mode).Type() {
		case fs.ModeDir:
			s.Kind = Folder
			want = isFolder
		case fs.ModeSymlink:
			s.Kind = Link
			want = linkValue(string(f.Target))
		}
		if v.look(s).value != want {
			differing = append(differing, f)
		}
	}
	return differing
}

// Replaceable reports whether restoring a file does what its code would do now. That is not so if another kind of thing
// is in its place. Nor is it if the code was guarded and some file is there, unless byCode says that the file with that
// hash is one that the workflow's code would replace.
func (v *View) Replaceable(f *pb.WrittenFile, byCode func(hash string) bool) bool {
	name := string(f.Path)
	if fs.FileMode(f.Mode).Type() == fs.ModeSymlink {
		return v.look(Subject{Link, name}).value != absent && !f.Guarded || v.presence(name) == absent
	}
	switch v.presence(name) {
	case absent:
		return true
	case isFile:
		return f.Hash != "" && (!f.Guarded || byCode(v.look(Subject{File, name}).value))
	}
	return false
}

// Restored returns a view of the same files once some have been restored. Of two with one path, the later counts.
func (v *View) Restored(files []*pb.WrittenFile) *View {
	if len(files) == 0 {
		return v
	}
	after := NewView(v.ctx, v.dir, v.memory).For(v.code)
	after.restored = map[string]*pb.WrittenFile{}
	after.restoredIn = map[string]names{}
	for _, f := range files {
		path, isFolder := v.Place(f), fs.FileMode(f.Mode).IsDir()
		after.restored[path] = f
		for ; path != filepath.Dir(path); path, isFolder = filepath.Dir(path), true {
			parent := filepath.Dir(path)
			if after.restoredIn[parent] == nil {
				after.restoredIn[parent] = names{}
			}
			after.restoredIn[parent][filepath.Base(path)] = isFolder
			if presence(parent) != absent {
				break
			}
		}
	}
	return after
}

func (v *View) restoredAt(name string) *pb.WrittenFile {
	if v.restored == nil {
		return nil
	}
	return v.restored[v.absolute(v.follow(name))]
}

// follow returns where a name leads by way of the restored links.
func (v *View) follow(name string) string {
	if v.restored == nil {
		return name
	}
	path := v.absolute(name)
	for start, followed := path, 0; start != filepath.Dir(start) && followed < mostLinks; {
		target := v.restored[start].GetTarget()
		if len(target) == 0 {
			start = filepath.Dir(start)
			continue
		}
		name = filepath.Join(source.Absolute(filepath.Dir(start), string(target)), path[len(start):])
		path = name
		start = name
		followed++
	}
	return name
}

func (v *View) presence(name string) string {
	switch f := v.restoredAt(name); {
	case f.GetHash() != "":
		return isFile
	case fs.FileMode(f.GetMode()).IsDir(), v.restoredIn != nil && v.restoredIn[v.absolute(v.follow(name))] != nil:
		return isFolder
	}
	return presence(v.path(name))
}

// Restore puts a written file back, whole or not at all. For a regular file, content writes its bytes. Any goroutine may
// call it.
func (v *View) Restore(f *pb.WrittenFile, relief disk.Relief, content func(io.Writer) error) error {
	path, mode := v.Place(f), fs.FileMode(f.Mode)
	switch mode.Type() {
	case fs.ModeDir:
		return os.MkdirAll(path, 0o777)
	case fs.ModeSymlink:
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.Symlink(string(f.Target), path))
	}
	file, err := atomicfile.NewFile(path, mode.Perm(), relief)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := content(file); err != nil {
		return err
	}
	return file.Commit()
}
