package source

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

// Prefixes reads an open file, and gives the hashes of its prefixes. Those tell whether it is an earlier file that has grown.
// It reuses the sums that fingerprinting made, or else makes them of what it reads. It is for one goroutine.
type Prefixes struct {
	ctx    context.Context
	file   File
	reader io.ReaderAt
	sums   blockSums
	// data is the block that was read last, and number its place.
	data   []byte
	number int64
	buffer *[blockSize]byte
}

// Prefixes takes a handle of the file. The result must be closed.
func (f File) Prefixes(ctx context.Context, handle Handle) *Prefixes {
	p := &Prefixes{ctx: ctx, file: f, reader: handle.Stretch(0, f.Size), buffer: spareBlocks.Get().(*[blockSize]byte)}
	if f.hashed != nil {
		p.sums = f.hashed.sums
	}
	return p
}

// Close gives up the buffer.
func (p *Prefixes) Close() { spareBlocks.Put(p.buffer) }

// Hash returns the Hash of a local file that holds just so many of this file's first bytes.
func (p *Prefixes) Hash(size int64) (string, error) {
	if size == p.file.Size && !p.file.readInRanges() {
		return p.file.Hash, nil
	}
	whole := size / blockSize
	if err := p.sumUpTo(whole); err != nil {
		return "", err
	}
	if size%blockSize == 0 {
		return p.sums[:sumSize*whole].hash(), nil
	}
	last, err := p.block(whole)
	if err != nil {
		return "", err
	}
	return append(slices.Clip(p.sums[:sumSize*whole]), sumOf(last[:size%blockSize])...).hash(), nil
}

// sumUpTo makes sure that the sums of so many blocks are known.
func (p *Prefixes) sumUpTo(blocks int64) (err error) {
	if p.sums.count() < blocks && !s3.IsURL(p.file.Path) {
		if p.sums, err = p.file.sumBlocks(p.ctx, p.reader, nil); err == nil && p.sums.hash() != p.file.Hash {
			return p.file.changed()
		}
	}
	for p.sums.count() < blocks && err == nil {
		_, err = p.block(p.sums.count())
	}
	return err
}

// block returns a whole block. It checks that against its sum, or notes the sum if it is the next.
func (p *Prefixes) block(number int64) ([]byte, error) {
	if p.data != nil && p.number == number && number < p.sums.count() {
		return p.data, nil
	}
	p.data = nil
	data := p.buffer[:min(blockSize, p.file.Size-number*blockSize)]
	if n, err := p.reader.ReadAt(data, number*blockSize); n < len(data) {
		return nil, err
	}
	if number == p.sums.count() {
		p.sums = append(p.sums, sumOf(data)...)
	} else if number < p.sums.count() && !bytes.Equal(p.sums.of(number), sumOf(data)) {
		return nil, p.file.changed()
	}
	p.data = data
	p.number = number
	return data, nil
}

// ReadAt reads the file. Of an object that is read from front to back, Hash then needs to fetch nothing again.
func (p *Prefixes) ReadAt(into []byte, offset int64) (n int, err error) {
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	if !p.file.readInRanges() {
		return p.reader.ReadAt(into, offset)
	}
	for n < len(into) {
		at := offset + int64(n)
		if at >= p.file.Size {
			return n, io.EOF
		}
		data, err := p.block(at / blockSize)
		if err != nil {
			return n, err
		}
		n += copy(into[n:], data[at%blockSize:])
	}
	return n, nil
}
