package cli

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for huge pages under the start of the heap, where the system gives them only on request. Go has no
// setting for that, but keeps the addresses of what it has freed, and the advice stays with them.
func useHugePages(bytes int64) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // without them the run is only slower
	runtime.GC()
}
