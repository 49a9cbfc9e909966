package arrow

import (
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/format/columnar/lossless"
	"github.com/reprise-flow/reprise/internal/vec"
)

// The most rows and bytes that a written record batch has.
const (
	batchRows  = 64 << 10
	batchBytes = 16 << 20
)

// timeTypesKey is the key of the metadata by which a file that was written here has its times and intervals read back as such.
const timeTypesKey = "reprise:time_types"

type fileWriter struct {
	*columnar.Grouper
	ipc *ipc.FileWriter
}

// NewWriter begins a file.
func NewWriter(w io.Writer, schema vec.Schema) (vec.Writer, error) {
	described := schema.Arrow()
	if slices.ContainsFunc(schema.Types(), lossless.HasTimeTypes) {
		described = arrow.NewSchema(described.Fields(), new(arrow.NewMetadata([]string{timeTypesKey}, []string{"true"})))
	}
	out, err := ipc.NewFileWriter(&counted{w: w}, ipc.WithSchema(described))
	take := func(b *vec.Batch) error {
		record, err := vec.ToArrow(described, b)
		if err != nil {
			return err
		}
		return out.Write(record)
	}
	return fileWriter{&columnar.Grouper{Schema: schema, Rows: batchRows, Bytes: batchBytes, Take: take}, out}, err
}

func (f fileWriter) Close() error {
	if err := f.Flush(); err != nil {
		return err
	}
	return f.ipc.Close()
}

// counted gives a writer the Seek method that Arrow's file writer demands.
type counted struct {
	w      io.Writer
	offset int64
}

func (c *counted) Write(data []byte) (int, error) {
	c.offset += int64(len(data))
	return c.w.Write(data)
}

// Seek tells the offset, which is all that the IPC writer uses it for.
func (c *counted) Seek(int64, int) (int64, error) { return c.offset, nil }
