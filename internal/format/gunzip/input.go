package gunzip

import (
	"bufio"
	"compress/flate"
	"encoding/binary"
	"io"
)

// margin is how many bytes of input there are after each fill. The header of a block has fewer.
const margin = 1 << 10

// input reads bits straight from a source's buffer. Zeros follow the source's end, so that reading need not look out for
// that, and check tells afterwards whether any of them were taken.
type input struct {
	source *bufio.Reader
	// The first real bytes of data are the source's next. Those before at have been loaded into bits.
	data     []byte
	real, at int
	// The lowest count of bits come next. The others are 0, or those that follow.
	bits  uint64
	count uint
	// passed counts the bytes before data.
	passed int64
}

// release takes the bytes that have been read from the source, and leaves it those that have only been loaded.
func (in *input) release() {
	used, _ := in.source.Discard(in.at - int(in.count/8)) // They are buffered, so this cannot fail.
	in.passed += int64(used)
	in.count %= 8
	in.bits &= 1<<in.count - 1
	in.data = nil
	in.real, in.at = 0, 0
}

// fill makes sure that a margin of bytes lies ahead.
func (in *input) fill() error {
	if len(in.data)-in.at >= margin {
		return nil
	}
	in.release()
	_, err := in.source.Peek(margin)
	if err != nil && err != io.EOF {
		return err
	}
	in.data, _ = in.source.Peek(in.source.Buffered())
	in.real = len(in.data)
	if in.real < margin {
		in.data = append(in.data[:in.real:in.real], make([]byte, margin)...)
	}
	return nil
}

// load brings count to at least 56.
func (in *input) load() {
	in.bits |= binary.LittleEndian.Uint64(in.data[in.at:]) << in.count
	in.at += int(63-in.count) / 8
	in.count |= 56
}

func (in *input) take(count uint) int {
	in.load()
	value := in.bits & (1<<count - 1)
	in.bits >>= count
	in.count -= count
	return int(value)
}

// check returns the error for what has been read: that it went past the end, or else that it is not sound.
func (in *input) check(sound bool) error {
	used := in.at - int(in.count/8)
	switch {
	case used > in.real:
		return io.ErrUnexpectedEOF
	case !sound:
		return flate.CorruptInputError(in.passed + int64(used))
	}
	return nil
}
