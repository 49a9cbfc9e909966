package vec

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// Decode reads one batch from an Arrow IPC stream that holds only the columns that are present.
func Decode(r io.Reader, present Columns) (*Batch, error) {
	stream, err := ipc.NewReader(r)
	if err != nil {
		return nil, err
	}
	record, err := stream.Read()
	if err != nil {
		return nil, err
	}
	schema, err := SchemaFromArrow(record.Schema())
	if err != nil {
		return nil, err
	}
	dense := FromArrow(schema, record, schema.All())
	places := Where(nil, present, true)
	if len(places) != len(dense.Cols) {
		return nil, errors.New("a batch has other columns than its header says")
	}
	b := &Batch{Cols: make([]*Vector, len(present)), Rows: dense.Rows}
	for i, place := range places {
		b.Cols[place] = dense.Cols[i]
	}
	return b, nil
}
