package warehouse

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/reprise-flow/reprise/internal/files/durable"
	"github.com/reprise-flow/reprise/internal/files/filecache"
)

const (
	privateFolder = 0o700
	privateFile   = 0o600

	ignoreName = ".gitignore"
	// ignoreAll is the .gitignore of a folder that holds only the warehouse's files. ignoreOwn is that of a root which
	// also holds the user's.
	ignoreAll = "*\n"
	ignoreOwn = "/" + ignoreName + "\n/" + markerName + "\n/" + CatalogName + "*\n/" + markPrefix + "*\n/" + otherCatalogMark + "\n/" + FounderName + "\n"
)

// folder is the store at an absolute path.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) tempDir() string { return string(f) }

// establish makes the root private and has git ignore all of it, if it is new or empty. If it already holds other
// files, only the warehouse's own are private and ignored.
func (f folder) establish(marker []byte) error {
	if err := os.MkdirAll(string(f), privateFolder); err != nil {
		return err
	}
	entries, err := os.ReadDir(string(f))
	if err != nil {
		return err
	}
	ignore := ignoreOwn
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), markPrefix) }) {
		ignore = ignoreAll
		_ = os.Chmod(string(f), privateFolder) // fails if the folder is another user's, or its file system has no permissions
	}
	if err := f.createIfAbsent(ignoreName, []byte(ignore), false); err != nil {
		return err
	}
	return f.writeIfAbsent(markerName, marker)
}

func (f folder) writeIfAbsent(name string, content []byte) error {
	return f.createIfAbsent(name, content, true)
}

// createIfAbsent makes a file appear whole, unless it exists. It uses a hard link, so of several processes the first
// wins.
func (f folder) createIfAbsent(name string, content []byte, sync bool) error {
	temporary := f.path(newMark())
	defer os.Remove(temporary)
	if err := writeFile(temporary, content, sync); err != nil {
		return err
	}
	_ = os.Link(temporary, f.path(name))
	if _, err := os.Lstat(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Some file systems have no hard links. There a lost race costs only the reuse of one run's results.
	return os.Rename(temporary, f.path(name))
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
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFile)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, (&localFile{File: f}).finish(sync && err == nil))
}

// syncFolders makes a folder's entries durable, and those of each folder above it up to the root.
func (f folder) syncFolders(dir string) error {
	for ; ; dir = path.Dir(dir) {
		if err := durable.SyncFolder(f.path(dir)); err != nil || dir == "." {
			return err
		}
	}
}

func (f folder) makeFolder(dir string) (err error) {
	// A concurrent removeResult may delete an empty parent folder between two of MkdirAll's steps.
	for range 10 {
		err = os.MkdirAll(f.path(dir), privateFolder)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	// Unless the root's .gitignore covers everything, each result gets its own.
	if ignored, _ := f.read(ignoreName); err == nil && string(ignored) != ignoreAll {
		err = writeFile(f.path(path.Join(dir, ignoreName)), []byte(ignoreAll), false)
	}
	return err
}

func (f folder) create(name string) (sink, error) {
	if err := f.makeFolder(path.Dir(name)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return nil, err
	}
	return &localFile{File: file}, nil
}

func (f folder) open(name string, size int64) (blob, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	if size > cachedBytes() {
		filecache.ReadFarAhead(file)
	}
	info, err := file.Stat()
	if err == nil && info.Size() != size {
		err = damaged("%s has %d bytes in place of %d", path.Base(name), info.Size(), size)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &localFile{File: file}, nil
}

func (f folder) list(dir string) (found listing, err error) {
	entries, err := os.ReadDir(f.path(dir))
	for _, entry := range entries {
		if entry.IsDir() {
			found.folders = append(found.folders, entry.Name())
		} else {
			found.files = append(found.files, entry.Name())
		}
	}
	return found, unlessAbsent(err)
}

func (f folder) exists(name string) (bool, error) {
	_, err := os.Stat(f.path(name))
	return err == nil, unlessAbsent(err)
}

func (f folder) remove(name string) error { return unlessAbsent(os.Remove(f.path(name))) }

func (f folder) removeResult(location string) error {
	for _, dir := range []string{path.Dir(location), location} {
		if info, err := os.Lstat(f.path(dir)); err != nil || !info.IsDir() { // a symbolic link could lead out of the warehouse
			_ = syscall.Rmdir(f.path(path.Dir(location)))
			return unlessAbsent(err)
		}
	}
	if holdsNewer(f, location) {
		return nil
	}
	// The manifest goes first, so that a result that is half removed counts as absent.
	err := f.remove(path.Join(location, manifestName))
	found, unlisted := f.list(location)
	for _, name := range found.files {
		if resultFile().MatchString(name) {
			err = errors.Join(err, f.remove(path.Join(location, name)))
		}
	}
	// Rmdir removes a folder only if it is empty.
	_ = syscall.Rmdir(f.path(location))
	_ = syscall.Rmdir(f.path(path.Dir(location)))
	return errors.Join(err, unlisted)
}
