package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// createNameless returns a file in a folder that is gone with its process, unless giveName is called.
func createNameless(dir string, mode fs.FileMode) (file *os.File, giveName func(string) error, err error) {
	if file, err = os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, mode); err != nil {
		return nil, nil, err
	}
	handle := fmt.Sprint("/proc/self/fd/", file.Fd())
	if _, err := os.Stat(handle); err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, func(name string) error {
		return os.NewSyscallError("link", unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW))
	}, nil
}
