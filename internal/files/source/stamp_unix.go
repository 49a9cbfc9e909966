//go:build unix

package source

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// devices knows, for the file systems that some files were on, whether they are local. A nil one takes none for local.
type devices struct{ local sync.Map }

func (d *devices) isLocal(s *unix.Stat_t, path string) bool {
	if d == nil {
		return false
	}
	local, known := d.local.Load(s.Dev)
	if !known {
		local = isLocal(path)
		d.local.Store(s.Dev, local)
	}
	return local.(bool)
}

// stampOf opens a regular file to ask for its attributes, unless it is known to be local. An NFS client answers stat from a
// cache that may be a minute old, and asks the server again only when a file is opened.
func (d *devices) stampOf(path string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Stat(path, &s); err != nil {
		return stamp{}, err
	}
	if s.Mode&unix.S_IFMT == unix.S_IFREG && !d.isLocal(&s, path) { // Opening a pipe or a device has effects.
		file, err := openFile(path)
		if err != nil {
			return stamp{}, withoutPath(err)
		}
		defer file.Close()
		if err := unix.Fstat(int(file.Fd()), &s); err != nil {
			return stamp{}, err
		}
	}
	return stamp{size: s.Size, modified: s.Mtim.Nano(), changed: s.Ctim.Nano(), inode: s.Ino, device: uint64(s.Dev)}, nil //nolint:unconvert // its type differs between systems
}

// openFile is os.Open without the five system calls by which that finds out that a regular file cannot be polled.
func openFile(path string) (*os.File, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		} else if !errors.Is(err, unix.EINTR) {
			return nil, &os.PathError{Op: "open", Path: path, Err: err}
		}
	}
}
