package warehouse

import (
	"bytes"
	"fmt"
	"path"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// magicSize is the padded "ARROW1" before the stream in an IPC file, and endSize the marker that ends a stream.
const magicSize, endSize = 8, 8

// PartWriter writes one worker's file of a result. It must be closed or abandoned.
type PartWriter struct {
	file   sink
	schema *arrow.Schema
	ipc    *ipc.FileWriter
	out    ipcBuffer
	// frame is the checksum of the file's head and tail, that is, of all but its batches.
	frame *xxh3.Hasher
	part  *pb.Part
	// localCopy gets each batch, under the file's name in the warehouse.
	localCopy *localCopy
	name      string
}

// CreatePart starts file number index of the result at a location.
func (w *Warehouse) CreatePart(location string, index int, schema vec.Schema) (*PartWriter, error) {
	p := &PartWriter{schema: schema.Arrow(), frame: xxh3.New(), part: &pb.Part{Name: fmt.Sprintf("part-%03d.arrow", index)}}
	// The library writes the file's head together with the first batch, so its length is measured beforehand.
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(p.schema)).Close(); err != nil {
		return nil, err
	}
	p.part.Head = int64(magicSize + stream.Len() - endSize)

	p.localCopy = w.localCopy
	p.name = path.Join(location, p.part.Name)
	var err error
	if p.file, err = w.store.create(p.name); err != nil {
		return nil, err
	}
	if p.ipc, err = ipc.NewFileWriter(&p.out, ipc.WithSchema(p.schema)); err != nil {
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
	return p.writeThrough(func() error { return p.ipc.Write(record) }, func(message []byte) {
		block := &pb.Block{
			Offset: p.out.offset - int64(len(message)), Length: int64(len(message)), Rows: int64(b.Rows), Checksum: xxh3.Hash(message),
			Position: b.Span.From, Ordered: b.Span.Ordered(), FirstSlice: b.Slices.First, LastSlice: b.Slices.Last,
		}
		block.Head, block.Columns = sumColumns(p.schema, message)
		p.part.Blocks = append(p.part.Blocks, block)
		p.localCopy.put(keyOf(p.name, block.Offset), message)
	})
}

// writeThrough makes a call to the IPC writer, and writes its output to the file in one piece. Before that it passes
// the output to note, without any of the file's head, so that note can checksum it.
func (p *PartWriter) writeThrough(call func() error, note func([]byte)) error {
	buffer := scratch.Get().(*[]byte)
	head := max(p.part.Head-p.out.offset, 0)
	defer scratch.Put(buffer)
	p.out.pending = (*buffer)[:0]
	err := call()
	*buffer = p.out.pending
	p.out.pending = nil
	if err != nil {
		return err
	}
	_, _ = p.frame.Write((*buffer)[:head])
	note((*buffer)[head:])
	_, err = p.file.Write(*buffer)
	return err
}

// Close finishes the file and describes it for Warehouse.Commit.
func (p *PartWriter) Close(sync bool) (*pb.Part, error) {
	err := p.writeThrough(p.ipc.Close, func(tail []byte) {
		_, _ = p.frame.Write(tail)
		p.part.Size = p.out.offset
		p.part.Tail = int64(len(tail))
		p.part.Checksum = p.frame.Sum64()
	})
	if err != nil {
		p.Abandon()
		return p.part, err
	}
	return p.part, p.file.finish(sync)
}

// Abandon gives up the file and frees its space.
func (p *PartWriter) Abandon() { p.file.abandon() }

// ipcBuffer is what the IPC writer writes to in place of the file. It collects the output of one call, and counts the
// offset in the file.
type ipcBuffer struct {
	pending []byte
	offset  int64
}

func (b *ipcBuffer) Write(data []byte) (int, error) {
	b.pending = append(b.pending, data...)
	b.offset += int64(len(data))
	return len(data), nil
}

// Seek tells the offset, which is all that the IPC writer uses it for.
func (b *ipcBuffer) Seek(int64, int) (int64, error) { return b.offset, nil }
