package cli

import (
	"math"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// useHugePages asks for transparent huge pages under the start of the heap, for systems that give them only on request.
// Go has no setting for that. So it allocates a block, marks it with madvise and frees it: Go reuses the addresses, and
// the mark stays with them.
func useHugePages(bytes int64) {
	// The block would itself start a collection, too early to free it.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // without them the run is only slower
	runtime.GC()
}
