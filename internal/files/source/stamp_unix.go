//go:build unix

package source

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// stampOf opens a regular file to ask for its attributes. An NFS client answers stat from a cache that may be a minute
// old, and asks the server again only when a file is opened.
func stampOf(path string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Stat(path, &s); err != nil {
		return stamp{}, err
	}
	if s.Mode&unix.S_IFMT == unix.S_IFREG { // Opening a pipe or a device has effects.
		file, err := openFile(path)
		if err != nil {
			return stamp{}, withoutPath(err)
		}
		defer file.Close()
		if err := unix.Fstat(int(file.Fd()), &s); err != nil {
			return stamp{}, err
		}
	}
	return stamp{size: s.Size, modified: s.Mtim.Nano(), changed: s.Ctim.Nano(), inode: s.Ino}, nil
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
