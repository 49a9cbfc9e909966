package parquet

import (
	"encoding/binary"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// The most rows and bytes that a written row group has, before it is encoded.
	groupRows  = 128 << 10
	groupBytes = 64 << 20
)

// fileWriter encodes column chunks on all cores, while it gathers the next row group, and writes them in order.
type fileWriter struct {
	columnar.Grouper
	w      io.Writer
	offset int64
	footer format.FileMetaData
	// encoders has one for each core that is free.
	encoders chan *chunkEncoder
	// pending are the row groups that are being encoded, and pendingBytes is their size before that.
	pending      []*pendingGroup
	pendingBytes int
}

type pendingGroup struct {
	rows, size int
	done       errgroup.Group
	// chunks has those of each column.
	chunks [][]encodedChunk
}

// NewWriter begins a file. The compression is snappy, zstd, gzip, brotli, lz4 or none.
func NewWriter(w io.Writer, schema vec.Schema, compression string) (vec.Writer, error) {
	f := &fileWriter{w: w, footer: format.FileMetaData{Version: 1, CreatedBy: reprise}}
	f.Grouper = columnar.Grouper{Schema: schema, Rows: groupRows, Bytes: groupBytes, Take: f.startGroup}
	f.encoders = make(chan *chunkEncoder, runtime.GOMAXPROCS(0))
	for range cap(f.encoders) {
		f.encoders <- &chunkEncoder{codec: compressors[compression]}
	}
	f.footer.Schema = []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(schema)))}}
	for _, field := range schema {
		f.footer.Schema = describe(f.footer.Schema, field)
	}
	for _, e := range f.footer.Schema {
		if e.Type.Valid {
			f.footer.ColumnOrders = append(f.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		}
	}
	return f, f.put([]byte(magic))
}

func (f *fileWriter) put(data []byte) error {
	f.offset += int64(len(data))
	_, err := f.w.Write(data)
	return err
}

// startGroup begins to encode a row group, once few enough others are pending.
func (f *fileWriter) startGroup(b *vec.Batch) error {
	g := &pendingGroup{rows: b.Rows, size: b.Size(), chunks: make([][]encodedChunk, len(b.Cols))}
	for len(f.pending) > 0 && (len(f.pending) >= cap(f.encoders) || f.pendingBytes+g.size > groupBytes) {
		if err := f.writeOldest(); err != nil {
			return err
		}
	}
	f.pending = append(f.pending, g)
	f.pendingBytes += g.size
	rows := fieldEntries{rows: vec.Sequence(nil, b.Rows), definitions: make([]byte, b.Rows)}
	for i, col := range b.Cols {
		g.done.Go(func() error {
			e := <-f.encoders
			defer func() { f.encoders <- e }()
			for _, l := range shred(nil, col, []string{f.Schema[i].Name}, rows) {
				chunk, err := e.encode(l)
				if err != nil {
					return fmt.Errorf("column %q: %w", f.Schema[i].Name, err)
				}
				g.chunks[i] = append(g.chunks[i], chunk)
			}
			return nil
		})
	}
	return nil
}

func (f *fileWriter) writeOldest() error {
	g := f.pending[0]
	f.pending = slices.Delete(f.pending, 0, 1)
	f.pendingBytes -= g.size
	if err := g.done.Wait(); err != nil {
		return err
	}
	group := format.RowGroup{NumRows: int64(g.rows), FileOffset: f.offset, Ordinal: int16(len(f.footer.RowGroups))}
	for _, chunk := range slices.Concat(g.chunks...) {
		if chunk.DataPageOffset > 0 {
			chunk.DictionaryPageOffset = f.offset
		}
		chunk.DataPageOffset += f.offset
		if err := f.put(chunk.pages); err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk.ColumnMetaData})
		group.TotalByteSize += chunk.TotalUncompressedSize
	}
	group.TotalCompressedSize = f.offset - group.FileOffset
	f.footer.RowGroups = append(f.footer.RowGroups, group)
	f.footer.NumRows += group.NumRows
	return nil
}

func (f *fileWriter) Close() error {
	if err := f.Flush(); err != nil {
		return err
	}
	for len(f.pending) > 0 {
		if err := f.writeOldest(); err != nil {
			return err
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.footer)
	if err != nil {
		return err
	}
	return f.put(slices.Concat(footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic)))
}
