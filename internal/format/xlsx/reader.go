package xlsx

import (
	"bytes"
	"fmt"
	"io"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Output is one column of a Reader's batches.
type Output struct {
	vec.Field
	// Number is that of the sheet's column, or 0 for a column of nulls.
	Number int
}

// Reader makes batches of a sheet.
type Reader struct {
	rows    *rows
	survey  *Survey
	outputs []*Output
	most    int
	// given is the last row that is in a batch. The present one of rows is yet to be given if pending is set.
	given   int
	pending bool
	// byColumn has the cells of the row that is being given.
	byColumn []*cell
	scratch  []byte
}

// NewReader reads a sheet that was examined. A nil output is left out of the batches. The reader must be closed.
func NewReader(file io.ReaderAt, size int64, s *Survey, outputs []*Output, batchRows int, space *spill.Space) (*Reader, error) {
	b, err := openBook(file, size, s.Sheet, space)
	if err != nil {
		return nil, err
	}
	return &Reader{
		rows: b.rows(s.Body), survey: s, outputs: outputs, given: s.Body.Top - 1, byColumn: make([]*cell, maxColumns+1),
		most: max(1, min(batchRows, vec.BatchBytes/8/max(1, len(outputs)))),
	}, nil
}

// Close gives up the reader's memory and temporary files.
func (r *Reader) Close() { r.rows.shared.close() }

// Next returns the next rows, or nil after the last. A cell that does not fit its declared type is a fault of the batch.
func (r *Reader) Next() (*vec.Batch, error) {
	b := &vec.Batch{Cols: make([]*vec.Vector, len(r.outputs))}
	for i, out := range r.outputs {
		if out != nil {
			b.Cols[i] = vec.New(out.Type, 0)
		}
	}
	misfits := make([]int, len(r.outputs))
	causes := make([]error, len(r.outputs))
	for size := 0; b.Rows < r.most && size < vec.BatchBytes && r.advance(); b.Rows++ {
		for i, out := range r.outputs {
			if out == nil {
				continue
			}
			c := r.byColumn[out.Number]
			if c == nil || c.kind == failed {
				b.Cols[i].AppendNull()
				continue
			}
			size += len(c.text)
			if !r.appendCell(b.Cols[i], c) {
				b.Cols[i].AppendNull()
				if causes[i] == nil {
					misfits[i] = b.Rows
					causes[i] = fmt.Errorf("sheet %q, cell %s: column %q is %s, which %.60q does not fit",
						r.survey.Sheet, reference(c.column, r.given), out.Name, out.Type, c.appendText(nil))
				}
			}
		}
		for _, c := range r.rows.cells {
			r.byColumn[c.column] = nil
		}
	}
	if b.Rows == 0 || r.rows.err != nil {
		return nil, r.rows.err
	}
	for i, cause := range causes {
		if cause != nil {
			b.FailColumn(i, misfits[i], cause)
		}
	}
	return b, nil
}

// advance puts the next row in byColumn.
func (r *Reader) advance() bool {
	if !r.pending && !r.rows.next() {
		return false
	}
	r.given++
	if r.pending = r.survey.KeepBlank && r.given < r.rows.number; r.pending {
		return true
	}
	r.given = r.rows.number
	for i, c := range r.rows.cells {
		r.byColumn[c.column] = &r.rows.cells[i]
	}
	return true
}

// appendCell appends nothing if the cell does not fit.
func (r *Reader) appendCell(v *vec.Vector, c *cell) (fits bool) {
	switch t := v.Type; {
	case t == vec.Double && c.kind&(numbers|code) != 0:
		v.Floats = append(v.Floats, c.float)
	case t == vec.Boolean && c.kind == boolean:
		v.Bools = append(v.Bools, c.integer != 0)
	case t == vec.Date && c.kind&(date|timestamp) != 0 && c.integer%dayMicros == 0:
		v.Ints = append(v.Ints, c.integer/dayMicros)
	case t == vec.Int && c.kind&(whole|large|code) != 0, t == vec.Time && c.kind == clock,
		(t == vec.Timestamp || t == vec.TimestampTZ) && c.kind&(date|timestamp) != 0:
		v.Ints = append(v.Ints, c.integer)
	default:
		return r.appendSpelled(v, c)
	}
	v.EndRow()
	return true
}

// appendSpelled converts a cell by way of its text. Unlike a cast, it drops no digit and no part of a timestamp.
func (r *Reader) appendSpelled(v *vec.Vector, c *cell) (fits bool) {
	r.scratch = c.appendText(r.scratch[:0])
	if v.Type == vec.Text {
		v.AppendBytes(r.scratch)
		return true
	}
	if isMarker(r.scratch) {
		v.AppendNull()
		return true
	}
	spelled := bytes.TrimSpace(r.scratch)
	switch v.Type.Kind {
	case vec.KindInt:
		_, fits = vec.ParseInt(spelled)
	case vec.KindDecimal:
		_, fits, _ = vec.ParseDecimal(spelled, v.Type)
	case vec.KindDate:
		fits = !bytes.Contains(spelled, []byte(":"))
	case vec.KindTime:
		_, fits = vec.ParseExactTime(spelled)
	case vec.KindTimestamp:
		fits = resembles(spelled)&(date|timestamp) != 0
	case vec.KindInterval:
		fits = c.kind&numbers == 0
	default:
		fits = true
	}
	return fits && v.AppendParsed(spelled) == nil
}
