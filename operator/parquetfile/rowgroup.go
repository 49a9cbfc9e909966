package parquetfile

import (
	"context"
	"fmt"

	"github.com/reprise-flow/reprise/internal/source"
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
	handle source.Handle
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
			if g.handle, err = g.file.Open(context.Background()); err != nil {
				return err
			}
		}
		l := parsed.leaves[index]
		pages, decode, err := parsed.pages(g.handle, g.at.group, l)
		if err != nil {
			return g.locate(i, err)
		}
		if parsed.Fields[index].Type != c.typ {
			decode = widening(decode, c)
		}
		g.chunks[i] = &chunk{pages: pages, typ: c.typ, decode: decode}
		size += parsed.file.Metadata().RowGroups[g.at.group].Columns[l.index].MetaData.TotalUncompressedSize
	}
	g.batchRows = min(g.batchRows, max(1, batchBytes/max(1, size/g.left)))
	return nil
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
