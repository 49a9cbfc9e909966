package csv

import (
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/vec"
)

// A batch ends early at about this many bytes of text, or cells.
const (
	batchBytes = 1 << 20
	batchCells = vec.BatchBytes / 8
)

// Output is one column of a Reader's batches.
type Output struct {
	Reading
	// Column is the place in the file, or -1 for a column of nulls.
	Column int
}

// Reader makes batches of one part of a file.
type Reader struct {
	grid    *grid
	nulls   *nullSet
	outputs []*Output
	maxRows int
}

// NewReader reads the text of a part of a file that was examined with the same options. A nil output is
// left out of the batches.
func NewReader(text textfile.Chunk, s *Survey, o *Options, outputs []*Output, maxRows int) *Reader {
	r := &Reader{grid: newGrid(s.Shape, o), nulls: o.nullSet(), outputs: outputs}
	r.maxRows = max(1, min(maxRows, batchCells/max(s.Most, len(outputs))))
	r.grid.begin(text)
	return r
}

// Next returns the next rows, or nil after the last. A batch is empty if it covers only blank lines. A cell that
// does not fit its declared type is a fault of the batch.
func (r *Reader) Next() (*vec.Batch, error) {
	g := r.grid
	if g.done() {
		return nil, nil
	}
	if err := g.fill(r.maxRows, batchBytes); err != nil {
		return nil, err
	}
	b := &vec.Batch{Cols: make([]*vec.Vector, len(r.outputs)), Rows: g.rows}
	for i, out := range r.outputs {
		switch {
		case out == nil:
		case out.Column < 0:
			b.Cols[i] = vec.AllNull(out.Type, g.rows)
		default:
			values, misfit, err := out.convert(g, r.nulls)
			b.Cols[i] = values
			if err != nil {
				b.FailColumn(i, misfit, err)
			}
		}
	}
	return b, nil
}

// Close gives up the reader's buffers.
func (r *Reader) Close() {
	r.grid.Release()
	r.grid.end()
}
