package filecache

import (
	"os"

	"golang.org/x/sys/unix"
)

// ReadFarAhead says that a file will be read from first to last.
func ReadFarAhead(f *os.File) { advise(f, 0, 0, unix.FADV_SEQUENTIAL) }

// Fetch begins to read bytes [from, to) into the cache.
func Fetch(f *os.File, from, to int64) {
	if from < to {
		advise(f, from, to-from, unix.FADV_WILLNEED)
	}
}

// Drop takes bytes [from, to) out of the cache. Those that are not yet on disk are only sent there.
func Drop(f *os.File, from, to int64) {
	if from < to {
		advise(f, from, to-from, unix.FADV_DONTNEED)
	}
}

// startWriting begins to send bytes [from, to) to the disk, and leaves them in the cache.
func startWriting(f *os.File, from, to int64) {
	control(f, func(fd int) error { return unix.SyncFileRange(fd, from, to-from, unix.SYNC_FILE_RANGE_WRITE) })
}

// advise calls fadvise, for which a length of 0 means the rest of the file.
func advise(f *os.File, offset, length int64, advice int) {
	control(f, func(fd int) error { return unix.Fadvise(fd, offset, length, advice) })
}

// control makes a call that is only a hint. It is safe if the file is closed meanwhile.
func control(f *os.File, call func(fd int) error) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = call(int(fd)) })
	}
}
