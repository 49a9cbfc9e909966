package filewriter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/reprise-flow/reprise/internal/exec/inorder"
)

const (
	// gzipSection is how much text is compressed apart from the rest.
	gzipSection = 1 << 20
	// gzipHeader has no name and no time, and lastBlock is an empty block that ends the compressed data.
	gzipHeader, lastBlock = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff", "\x03\x00"
)

// gzipPacker compresses sections side by side. Each ends at a whole byte, so together they make one gzip member, which
// matters since some programs read only the first.
type gzipPacker struct {
	out     io.Writer
	section *deflater
	queue   inorder.Queue
	// sum and size are those of all text so far.
	sum, size uint32
}

// deflater compresses one section at a time.
type deflater struct {
	text   []byte
	packed bytes.Buffer
	writer *flate.Writer
}

var deflaters = sync.Pool{New: func() any {
	writer, _ := flate.NewWriter(nil, flate.DefaultCompression) // Only a level can be wrong.
	return &deflater{writer: writer}
}}

func newGzipPacker(w io.Writer) (packer, error) {
	_, err := io.WriteString(w, gzipHeader)
	return &gzipPacker{out: w}, err
}

func (p *gzipPacker) Write(text []byte) (n int, err error) {
	p.sum = crc32.Update(p.sum, crc32.IEEETable, text)
	p.size += uint32(len(text))
	for n < len(text) && err == nil {
		if p.section == nil {
			p.section = deflaters.Get().(*deflater)
			p.section.text = p.section.text[:0]
		}
		taken := min(len(text)-n, gzipSection-len(p.section.text))
		p.section.text = append(p.section.text, text[n:n+taken]...)
		n += taken
		if len(p.section.text) == gzipSection {
			err = p.endSection()
		}
	}
	return n, err
}

func (p *gzipPacker) endSection() error {
	d := p.section
	p.section = nil
	return p.queue.Add(len(d.text), func() func() error {
		d.packed.Reset()
		d.writer.Reset(&d.packed)
		_, err := d.writer.Write(d.text)
		err = errors.Join(err, d.writer.Flush())
		return func() error {
			defer deflaters.Put(d)
			if err == nil {
				_, err = p.out.Write(d.packed.Bytes())
			}
			return err
		}
	})
}

func (p *gzipPacker) Close() error {
	if p.section != nil {
		_ = p.endSection() // Wait repeats a failure.
	}
	if err := p.queue.Wait(); err != nil {
		return err
	}
	_, err := p.out.Write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte(lastBlock), p.sum), p.size))
	return err
}

// abandon has nothing to do, since only Write and Close touch the output.
func (*gzipPacker) abandon() {}
