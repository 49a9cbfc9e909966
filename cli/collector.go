package cli

import "os"

// heapFloor is roughly how much garbage may gather between collections when little is live.
const heapFloor = 48 << 20

// ballast is never touched, so it takes address space and no memory.
var ballast []byte

// tuneCollector keeps the collector from running every few batches. A streaming run holds only megabytes and allocates
// hundreds a second, and Go paces collections by what is held. The user's own GOGC or GOMEMLIMIT is left in charge.
func tuneCollector() {
	if ballast == nil && os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, heapFloor)
	}
}
