package reorder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/reprise-flow/reprise/internal/vec"
)

// spillFile holds batches, each as an Arrow stream of the columns that it has.
type spillFile struct {
	dir      string
	file     *os.File
	unlinked bool
	size     int64
	scratch  bytes.Buffer
}

// extent is where one batch lies in the file, and which columns it has.
type extent struct {
	offset, length int64
	present        vec.Columns
}

func (s *spillFile) write(batch *vec.Batch, at *extent) error {
	if s.file == nil {
		file, err := os.CreateTemp(s.dir, "spill-")
		if err != nil {
			return fmt.Errorf("spilling rows that came early: %w", err)
		}
		// Where an open file can lose its name, not even a crash leaves it behind.
		s.file, s.unlinked = file, os.Remove(file.Name()) == nil
	}
	var schema vec.Schema
	dense := &vec.Batch{Rows: batch.Rows}
	for _, col := range batch.Cols {
		if at.present = append(at.present, col != nil); col != nil {
			schema, dense.Cols = append(schema, vec.Field{Type: col.Type}), append(dense.Cols, col)
		}
	}
	record, err := vec.ToArrow(schema.Arrow(), dense)
	if err != nil {
		return err
	}
	s.scratch.Reset()
	w := ipc.NewWriter(&s.scratch, ipc.WithSchema(record.Schema()))
	if err = errors.Join(w.Write(record), w.Close()); err == nil {
		_, err = s.file.Write(s.scratch.Bytes())
	}
	if err != nil {
		return fmt.Errorf("spilling rows that came early: %w", err)
	}
	at.offset, at.length = s.size, int64(s.scratch.Len())
	s.size += at.length
	return nil
}

func (s *spillFile) read(at extent, span vec.Span) (*vec.Batch, error) {
	r, err := ipc.NewReader(io.NewSectionReader(s.file, at.offset, at.length))
	if err != nil {
		return nil, fmt.Errorf("reading spilled rows: %w", err)
	}
	record, err := r.Read()
	if err != nil {
		return nil, fmt.Errorf("reading spilled rows: %w", err)
	}
	schema, err := vec.SchemaFromArrow(record.Schema())
	if err != nil {
		return nil, err
	}
	dense := vec.FromArrow(schema, record, schema.All())
	batch := &vec.Batch{Cols: make([]*vec.Vector, len(at.present)), Rows: dense.Rows, Span: span}
	for i, present := range at.present {
		if present {
			batch.Cols[i], dense.Cols = dense.Cols[0], dense.Cols[1:]
		}
	}
	return batch, nil
}

func (s *spillFile) close() {
	if s.file == nil {
		return
	}
	_ = s.file.Close()
	if !s.unlinked {
		_ = os.Remove(s.file.Name())
	}
	s.file = nil
}
