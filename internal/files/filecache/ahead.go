package filecache

import "os"

// writeStep is how many bytes are sent to the disk at a time.
const writeStep = 4 << 20

// WriteAhead is told of each write to the end of a file that will be synced, as bytes [from, to). It has the disk work while
// the file grows, which leaves the sync little to wait for.
func WriteAhead(f *os.File, from, to int64) {
	if from, to = from/writeStep*writeStep, to/writeStep*writeStep; from < to {
		startWriting(f, from, to)
	}
}
