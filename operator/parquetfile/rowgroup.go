package parquetfile

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// batchBytes is about the most that a batch takes from the file. Long values make batches of fewer rows.
const batchBytes = 8 << 20

// rowGroup is the operator.Unit of read_parquet.
type rowGroup struct {
	table  *table
	at     place
	file   *file
	wanted vec.Columns

	batchRows int64
	left      int64
	// handle is nil if no column is read from the file, and so is the chunk of each column that is not.
	handle *os.File
	chunks []*chunk
}

func newRowGroup(t *table, at place, env operator.Env) *rowGroup {
	f := t.files[at.file]
	return &rowGroup{
		table: t, at: at, file: f, wanted: env.Wanted[0],
		batchRows: int64(env.BatchRows), left: f.Rows[at.group], chunks: make([]*chunk, len(t.columns)),
	}
}

func (g *rowGroup) open(shared *sharedFooter) (err error) {
	var parsed *footer
	var size int64
	for i, c := range g.table.columns {
		index := c.fields[g.at.file]
		if !g.wanted[i] || index == absent {
			continue
		}
		if parsed == nil {
			if parsed, err = shared.take(g.file); err != nil {
				return err
			}
			if g.handle, err = os.Open(g.file.Path); err != nil {
				return errors.Unwrap(err)
			}
		}
		l, groups := parsed.leaves[index], parsed.file.Metadata().RowGroups
		metadata := &groups[g.at.group].Columns[l.index].MetaData
		if err := checkCodec(metadata.Codec, groups[0].Columns[l.index].MetaData.Codec); err != nil {
			return g.locate(i, err)
		}
		size += metadata.TotalUncompressedSize
		if parsed.Fields[index].Type != c.typ {
			l.decode = widening(l.decode, c)
		}
		stored := parsed.file.RowGroups()[g.at.group].ColumnChunks()[l.index].(*parquet.FileColumnChunk)
		g.chunks[i] = &chunk{pages: stored.PagesFrom(g.handle), typ: c.typ, decode: l.decode}
	}
	g.batchRows = min(g.batchRows, max(1, batchBytes/max(1, size/g.left)))
	return nil
}

// checkCodec refuses what parquet-go cannot decompress. It uses a column's first codec for all row groups.
func checkCodec(codec, first format.CompressionCodec) error {
	switch {
	case codec == format.LZO || codec == format.Lz4:
		return fmt.Errorf("the deprecated %s compression is not supported", codec)
	case codec != first:
		return fmt.Errorf("compression changes from %s to %s within the column, which is not supported", first, codec)
	}
	return nil
}

func widening(decode decoder, c *column) decoder {
	return func(values encoding.Values, from, to int) (*vec.Vector, error) {
		v, err := decode(values, from, to)
		if err != nil {
			return nil, err
		}
		if v, err = widen(v, c.typ); err != nil {
			return nil, fmt.Errorf("%w, and the column is %s in %s", err, c.typ, c.typedBy.Name)
		}
		return v, nil
	}
}

func (g *rowGroup) Next() (*vec.Batch, error) {
	if g.left == 0 {
		return nil, nil
	}
	b := &vec.Batch{Cols: make([]*vec.Vector, len(g.chunks)), Rows: int(min(g.left, g.batchRows))}
	g.left -= int64(b.Rows)
	for i, c := range g.chunks {
		var err error
		if c != nil {
			b.Cols[i], err = c.read(b.Rows, g.left == 0)
		} else if g.wanted[i] {
			b.Cols[i] = vec.AllNull(g.table.schema[i].Type, b.Rows)
		}
		if err != nil {
			return nil, blame(context.Background(), g.file.File, g.locate(i, err))
		}
	}
	return b, nil
}

func (g *rowGroup) locate(column int, err error) error {
	return fmt.Errorf("column %q, row group %d: %w", g.table.schema[column].Name, g.at.group, err)
}

func (g *rowGroup) Close() {
	for _, c := range g.chunks {
		if c != nil {
			c.close()
		}
	}
	if g.handle != nil {
		g.handle.Close()
	}
}
