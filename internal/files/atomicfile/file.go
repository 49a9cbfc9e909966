package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/files/durable"
	"github.com/reprise-flow/reprise/internal/files/filecache"
	"github.com/reprise-flow/reprise/internal/files/source"
)

const maxLinks = 40

// ErrFolder says that a path names a folder.
var ErrFolder = errors.New("it is a folder; name a file in it")

var (
	errLinks   = errors.New("its symbolic links lead in a circle")
	errSpecial = errors.New("it is a device, pipe or socket, and only a regular file can be replaced whole")
)

// inspectTarget returns the path that symbolic links lead to, and the file there if there is one.
func inspectTarget(path string) (resolved string, existing fs.FileInfo, err error) {
	for range maxLinks {
		existing, err = os.Stat(path)
		switch {
		case err == nil && existing.IsDir():
			return "", nil, ErrFolder
		case err == nil && !existing.Mode().IsRegular():
			return "", nil, errSpecial
		case err == nil:
			return source.Resolve(path), existing, nil
		case !errors.Is(err, fs.ErrNotExist):
			return "", nil, err
		}
		// This may be a link to a file that is yet to be made.
		path = source.Resolve(path)
		link, isLink := readLink(path)
		if !isLink {
			return path, nil, nil
		}
		path = link
	}
	return "", nil, errLinks
}

func readLink(path string) (string, bool) {
	link, err := os.Readlink(path)
	if !filepath.IsAbs(link) {
		link = filepath.Dir(path) + string(filepath.Separator) + link // Join would resolve ".." before links.
	}
	return link, err == nil
}

// file is a hidden file that takes its target's place when it is whole. Where the system allows, it has no name
// until then, so that a killed process leaves nothing.
type file struct {
	*os.File
	hidden, target string
	giveName       func(string) error
	committed      bool
	relief         disk.Relief
	written        int64
}

func newFile(path string, mode fs.FileMode) (*file, error) {
	target, existing, err := inspectTarget(path)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(target)
	if err := makeFolder(dir); err != nil {
		return nil, err
	}
	if existing != nil {
		mode = existing.Mode().Perm()
	}
	d := &file{hidden: filepath.Join(dir, ".reprise-"+rand.Text()+".tmp"), target: target}
	if d.File, d.giveName, err = createNameless(dir, mode); err != nil {
		d.File, err = os.OpenFile(d.hidden, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	}
	if err != nil {
		return nil, err
	}
	if existing != nil {
		// This undoes the umask. A file system that refuses has no permissions to keep.
		_ = d.Chmod(mode)
	}
	return d, nil
}

func (d *file) Write(data []byte) (int, error) {
	n, err := d.relief.Write(d.target, d.File, data)
	filecache.WriteAhead(d.File, d.written, d.written+int64(n))
	d.written += int64(n)
	return n, err
}

// Commit makes the content durable before the name, and the name before it returns.
func (d *file) Commit() error {
	err := d.Sync()
	if err == nil && d.giveName != nil {
		err = d.relief.Retry(d.target, func() error { return d.giveName(d.hidden) })
	}
	if err := errors.Join(err, d.Close()); err != nil {
		return err
	}
	if err := d.relief.Retry(d.target, func() error { return os.Rename(d.hidden, d.target) }); err != nil {
		return err
	}
	d.committed = true
	return durable.SyncFolder(filepath.Dir(d.target))
}

// Discard removes a draft that was not committed.
func (d *file) Discard() {
	if !d.committed {
		_ = d.Close()
		_ = os.Remove(d.hidden)
	}
}

// makeFolder is os.MkdirAll that makes each new name durable.
func makeFolder(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return durable.SyncFolder(parent)
}
