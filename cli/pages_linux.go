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
	markBlock(bytes)
	runtime.GC()
}

// markBlock holds off the collection that the block would itself start, too early to free it. Steps may be running, and this
// goroutine may wait long for its turn among them. So the memory limit stays, with room for the block.
func markBlock(bytes int64) {
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, math.MaxInt64-bytes) + bytes)
	defer debug.SetMemoryLimit(limit)
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // without them the run is only slower
}
