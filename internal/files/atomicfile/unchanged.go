package atomicfile

import (
	"bytes"
	"context"
	"io"
	"os"
)

// comparedBytes is how much of both files is read at a time.
const comparedBytes = 256 << 10

func (d *file) Unchanged(ctx context.Context) bool {
	before, err := os.Stat(d.target)
	if err != nil || !before.Mode().IsRegular() || before.Size() != d.written {
		return false
	}
	existing, err := os.Open(d.target)
	if err != nil {
		return false
	}
	defer existing.Close()
	if !sameBytes(ctx, d.File, existing, d.written) {
		return false
	}
	// Another program may have changed or replaced it meanwhile.
	after, err := os.Stat(d.target)
	return err == nil && os.SameFile(before, after) && after.Size() == before.Size() && after.ModTime().Equal(before.ModTime())
}

// sameBytes reports whether two files can be read up to a size, and are equal so far.
func sameBytes(ctx context.Context, a, b io.ReaderAt, size int64) bool {
	ofA, ofB := make([]byte, min(size, comparedBytes)), make([]byte, min(size, comparedBytes))
	for offset := int64(0); offset < size; offset += comparedBytes {
		n := min(size-offset, comparedBytes)
		_, errA := a.ReadAt(ofA[:n], offset)
		_, errB := b.ReadAt(ofB[:n], offset)
		if errA != nil || errB != nil || ctx.Err() != nil || !bytes.Equal(ofA[:n], ofB[:n]) {
			return false
		}
	}
	return true
}
