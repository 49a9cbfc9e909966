//go:build unix

package filewriter

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// isLockedElsewhere locks a folder until it is closed, unless another holds it. Some network file systems cannot lock a folder.
func isLockedElsewhere(dir *os.File) bool {
	return errors.Is(unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
