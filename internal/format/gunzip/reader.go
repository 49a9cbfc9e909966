package gunzip

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// Reader gives the content of all members of a gzip stream, one after another.
type Reader struct {
	inflater
	// headers only reads each member's header.
	headers gzip.Reader
	unread  []byte
	// sum and size are those of the member's content so far.
	sum, size uint32
	err       error
}

// NewReader reads the first header. The source's buffer must have the default size or more.
func NewReader(source *bufio.Reader) (*Reader, error) {
	r := &Reader{}
	return r, r.Reset(source)
}

// Reset is NewReader for a reader that has read its last stream to the end, or none.
func (r *Reader) Reset(source *bufio.Reader) error {
	r.source, r.err = source, nil
	return r.headers.Reset(source)
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.unread, r.err = r.inflate()
		r.sum = crc32.Update(r.sum, crc32.IEEETable, r.unread)
		r.size += uint32(len(r.unread))
		if errors.Is(r.err, io.EOF) {
			r.err = r.nextMember()
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// nextMember checks the trailer of the member that has ended, and reads the next header. After the last it returns io.EOF.
func (r *Reader) nextMember() error {
	var trailer [8]byte
	if _, err := io.ReadFull(r.source, trailer[:]); err == io.EOF {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(trailer[:]) != r.sum || binary.LittleEndian.Uint32(trailer[4:]) != r.size {
		return gzip.ErrChecksum
	}
	r.sum, r.size = 0, 0
	r.restart()
	return r.headers.Reset(r.source)
}
