package storage

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/reprise-flow/reprise/internal/durable"
)

// folder is the store at an absolute path.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) tempDir() string { return string(f) }

// establish links the marker into place. When several processes do so at once, the first link wins.
func (f folder) establish(marker []byte) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	if entries, err := os.ReadDir(string(f)); err == nil && len(entries) == 0 {
		if err := os.WriteFile(f.path(".gitignore"), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	draft := f.path("." + rand.Text())
	defer os.Remove(draft)
	if err := writeFile(draft, marker, true); err != nil {
		return err
	}
	if err := os.Link(draft, f.path(markerName)); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// Some file systems have no hard links. There a lost race costs only the reuse of one run's results.
	return os.Rename(draft, f.path(markerName))
}

func (f folder) read(name string) ([]byte, error) { return os.ReadFile(f.path(name)) }

func (f folder) write(name string, content []byte, sync bool) error {
	file := f.path(name)
	if err := writeFile(file+".draft", content, sync); err != nil {
		return err
	}
	if err := os.Rename(file+".draft", file); err != nil || !sync {
		return err
	}
	return f.syncFolders(path.Dir(name))
}

func writeFile(name string, content []byte, sync bool) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, localFile{f}.finish(sync && err == nil))
}

func (f folder) syncFolders(dir string) error {
	for ; ; dir = path.Dir(dir) {
		if err := durable.SyncFolder(f.path(dir)); err != nil || dir == "." {
			return err
		}
	}
}

func (f folder) create(name string) (_ sink, err error) {
	// removeAll may take away an empty home between two of MkdirAll's steps.
	for range 3 {
		if err = os.MkdirAll(f.path(path.Dir(name)), 0o777); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return localFile{file}, nil
}

func (f folder) open(name string, size int64) (blob, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Size() != size {
		err = damaged("%s has %d bytes in place of %d", path.Base(name), info.Size(), size)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return localFile{file}, nil
}

func (f folder) folders(dir string) (names []string, err error) {
	entries, err := os.ReadDir(f.path(dir))
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, unlessAbsent(err)
}

func (f folder) exists(name string) (bool, error) {
	_, err := os.Stat(f.path(name))
	return err == nil, unlessAbsent(err)
}

func (f folder) remove(name string) error { return unlessAbsent(os.Remove(f.path(name))) }

func (f folder) removeAll(location string) error {
	if err := os.RemoveAll(f.path(location)); err != nil {
		return err
	}
	_ = os.Remove(f.path(path.Dir(location))) // only if it is empty
	return nil
}

// localFile is a folder's sink and blob.
type localFile struct{ *os.File }

func (f localFile) finish(sync bool) (err error) {
	if sync {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func (f localFile) abandon() {
	f.close()
	_ = os.Remove(f.Name())
}

func (f localFile) fill(into []byte, offset int64) error {
	_, err := f.ReadAt(into, offset)
	if errors.Is(err, io.EOF) {
		return damaged("a file was cut short")
	}
	return err
}

func (f localFile) close() { _ = f.Close() }
