package storage

import (
	"bufio"
	"bytes"
	"fmt"
	"path"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// magicSize is the padded "ARROW1" before the stream in an IPC file, and endSize the marker that ends a stream.
	magicSize = 8
	endSize   = 8
	// writeBuffer gathers small batches into one system call. Larger column buffers pass it by.
	writeBuffer = 32 << 10
)

// PartWriter writes one worker's file of a result. It must be closed or abandoned.
type PartWriter struct {
	file   sink
	schema *arrow.Schema
	ipc    *ipc.FileWriter
	sums   summer
	part   *pb.Part
}

// CreatePart starts file number index of the result at a location.
func (w *Warehouse) CreatePart(location string, index int, schema vec.Schema) (*PartWriter, error) {
	p := &PartWriter{schema: schema.Arrow(), part: &pb.Part{Name: fmt.Sprintf("part-%03d.arrow", index)}}
	// The library writes the file's head together with the first batch, so its length is measured beforehand.
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(p.schema)).Close(); err != nil {
		return nil, err
	}
	p.part.Head = int64(magicSize + stream.Len() - endSize)

	var err error
	if p.file, err = w.store.create(path.Join(location, p.part.Name)); err != nil {
		return nil, err
	}
	p.sums = summer{out: bufio.NewWriterSize(p.file, writeBuffer), head: p.part.Head, frame: xxh3.New(), block: xxh3.New()}
	if p.ipc, err = ipc.NewFileWriter(&p.sums, ipc.WithSchema(p.schema)); err != nil {
		p.Abandon()
		return nil, err
	}
	return p, nil
}

// Write appends a batch that has all of its columns.
func (p *PartWriter) Write(b *vec.Batch) error {
	record, err := vec.ToArrow(p.schema, b)
	if err != nil {
		return err
	}
	offset := max(p.sums.offset, p.part.Head)
	p.sums.block.Reset()
	if err := p.ipc.Write(record); err != nil {
		return p.cause(err)
	}
	p.part.Blocks = append(p.part.Blocks, &pb.Block{
		Offset: offset, Length: p.sums.offset - offset, Rows: int64(b.Rows), Checksum: p.sums.block.Sum64(),
		Position: b.Span.From, Ordered: b.Span.Ordered(),
	})
	return nil
}

// Close finishes the file and describes it for Warehouse.Commit.
func (p *PartWriter) Close(sync bool) (*pb.Part, error) {
	tail := max(p.sums.offset, p.part.Head)
	p.sums.block = p.sums.frame
	if err := p.cause(p.ipc.Close()); err != nil {
		p.Abandon()
		return p.part, err
	}
	p.part.Size, p.part.Tail, p.part.Checksum = p.sums.offset, p.sums.offset-tail, p.sums.frame.Sum64()
	return p.part, p.file.finish(sync)
}

// cause flushes, and prefers the file's own error, which the buffer remembers, to the library's account of it.
func (p *PartWriter) cause(err error) error {
	if flushed := p.sums.out.Flush(); flushed != nil {
		return flushed
	}
	return err
}

// Abandon gives up the file and frees its space.
func (p *PartWriter) Abandon() { p.file.abandon() }

// summer passes bytes on, adding the first head of them to one checksum and the rest to another.
type summer struct {
	out          *bufio.Writer
	offset, head int64
	frame, block *xxh3.Hasher
}

func (s *summer) Write(data []byte) (int, error) {
	inHead := min(max(s.head-s.offset, 0), int64(len(data)))
	_, _ = s.frame.Write(data[:inHead])
	_, _ = s.block.Write(data[inHead:])
	s.offset += int64(len(data))
	return s.out.Write(data)
}

// Seek tells the offset, which is all that the IPC writer uses it for.
func (s *summer) Seek(int64, int) (int64, error) { return s.offset, nil }
