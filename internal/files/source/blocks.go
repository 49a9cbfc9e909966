package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
)

// A file's hash is the XXH3-128 of its blocks' XXH3-128 sums. So the blocks are hashed in parallel, and their sums also give
// the hash of any prefix of the file, and check any part of it.

const (
	// blockSize is part of the key format.
	blockSize = 256 << 10
	sumSize   = 16
)

// HashedBytes counts the bytes of files that this process has hashed.
var HashedBytes atomic.Int64

var spareBlocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// blockSums holds the sums of a file's first blocks, one after another.
type blockSums []byte

func blocksIn(size int64) int64 { return (size + blockSize - 1) / blockSize }

func (s blockSums) count() int64 { return int64(len(s) / sumSize) }

func (s blockSums) of(block int64) []byte { return s[sumSize*block:][:sumSize] }

func (s blockSums) hash() string { return hex.EncodeToString(sumOf(s)) }

func sumOf(data []byte) []byte {
	sum := xxh3.Hash128(data).Bytes()
	return sum[:]
}

// readBlock returns one of the file's blocks, or as much of it as is still there.
func (f File) readBlock(file io.ReaderAt, block int64, into *[blockSize]byte) ([]byte, error) {
	n, err := file.ReadAt(into[:min(blockSize, f.Size-block*blockSize)], block*blockSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("cannot read %s: %w", f.Name, err)
	}
	return into[:n], nil
}

// sumBlocks returns the sums of the file's blocks, on all cores. Unless wanted is nil, those that it does not want are zero.
func (f File) sumBlocks(ctx context.Context, file io.ReaderAt, wanted func(block int64) bool) (blockSums, error) {
	return f.sumRange(ctx, file, 0, blocksIn(f.Size), wanted)
}

// sumRange is sumBlocks for the blocks from first up to end.
func (f File) sumRange(ctx context.Context, file io.ReaderAt, first, end int64, wanted func(block int64) bool) (blockSums, error) {
	blocks := end - first
	sums := make(blockSums, sumSize*blocks)
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	work := func() error {
		buffer := spareBlocks.Get().(*[blockSize]byte)
		defer spareBlocks.Put(buffer)
		for i := next.Add(1) - 1; i < blocks && ctx.Err() == nil; i = next.Add(1) - 1 {
			if wanted != nil && !wanted(first+i) {
				continue
			}
			data, err := f.readBlock(file, first+i, buffer)
			if err != nil {
				return err
			}
			copy(sums.of(i), sumOf(data))
			HashedBytes.Add(int64(len(data)))
		}
		return ctx.Err()
	}
	for range min(blocks, int64(runtime.GOMAXPROCS(0))) - 1 {
		group.Go(work)
	}
	err := work()
	return sums, cmp.Or(group.Wait(), err)
}

func (f File) hash(ctx context.Context, file io.ReaderAt) (string, error) {
	sums, err := f.sumBlocks(ctx, file, nil)
	return sums.hash(), err
}

// hashed is what is kept of a local file that has been hashed for this run.
type hashed struct {
	sums blockSums
	// read marks the blocks that a Handle has been asked for since.
	read []atomic.Bool
}

func newHashed(sums blockSums) *hashed {
	return &hashed{sums: sums, read: make([]atomic.Bool, sums.count())}
}

// notingReader marks the blocks that are read.
type notingReader struct {
	io.ReaderAt
	*hashed
}

func (r notingReader) ReadAt(into []byte, offset int64) (int, error) {
	end := min(blocksIn(offset+int64(len(into))), int64(len(r.read)))
	for block := max(offset, 0) / blockSize; block < end; block++ {
		r.read[block].Store(true)
	}
	return r.ReaderAt.ReadAt(into, offset)
}

// sameWhereRead reports whether the blocks that were read still have their sums.
func (f File) sameWhereRead(ctx context.Context, file io.ReaderAt) (bool, error) {
	read := make([]bool, len(f.hashed.read))
	for block := range read {
		read[block] = f.hashed.read[block].Load()
	}
	now, err := f.sumBlocks(ctx, file, func(block int64) bool { return read[block] })
	for block := range now.count() {
		if read[block] && !bytes.Equal(now.of(block), f.hashed.sums.of(block)) {
			return false, err
		}
	}
	return true, err
}
