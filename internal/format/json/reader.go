package json

import (
	"io"

	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Output is one column of a Reader's batches.
type Output struct {
	*Reading
	// Column is the place among the survey's fields, or -1 for a column of nulls.
	Column int
}

// Reader makes batches of one part of a file.
type Reader struct {
	options *Options
	cursor  *cursor
	// index has no entries unless the text came with its notes.
	index indexReader
	// left counts the rows that are yet to be read.
	left    int64
	maxRows int

	outputs []*builder
	// places finds the file's columns by their keys, and byKey has the builder of each that is read.
	places map[string]int
	order  keyOrder
	byKey  []*builder
	// width counts the values that every row has, and rowValues those of the open row.
	width, rowValues int
}

// NewReader reads the text of a part of a file that was examined with the same options. An output without a reading is
// left out of the batches.
func NewReader(text textfile.Chunk, s *Survey, part int, o *Options, outputs []Output, maxRows int) *Reader {
	r := &Reader{
		options: o, cursor: newCursor(text, o), left: s.Parts[part].Rows, maxRows: maxRows,
		outputs: make([]*builder, len(outputs)), places: map[string]int{}, byKey: make([]*builder, len(s.Shape.Fields)),
	}
	r.index.entries = text.Notes
	for i, f := range s.Shape.Fields {
		r.places[f.Key] = i
	}
	for i, out := range outputs {
		if out.Reading == nil {
			continue
		}
		r.outputs[i] = newBuilder(out.Reading, out.Name)
		r.width += r.outputs[i].width
		if out.Column >= 0 {
			r.byKey[out.Column] = r.outputs[i]
		}
	}
	return r
}

// Next returns the next rows, or nil after the last. A value that does not fit its declared type is a fault of the batch.
func (r *Reader) Next() (*vec.Batch, error) {
	if r.left == 0 {
		return nil, nil
	}
	b := &vec.Batch{Cols: make([]*vec.Vector, len(r.outputs))}
	for i, out := range r.outputs {
		if out != nil {
			b.Cols[i] = vec.New(out.Type, 0)
			out.start(b.Cols[i])
		}
	}
	for size := 0; r.left > 0 && b.Rows < r.maxRows && size < vec.BatchBytes; b.Rows, r.left = b.Rows+1, r.left-1 {
		r.rowValues = r.width
		switch {
		case len(r.index.entries) > 0:
			r.appendIndexedRow(b.Rows)
		case r.cursor.nextRow():
			r.appendRow(b.Rows)
		case r.cursor.err == nil:
			return nil, io.ErrUnexpectedEOF
		}
		if r.cursor.err != nil {
			return nil, r.cursor.err
		}
		size += r.cursor.at - r.cursor.row + valueBytes*r.rowValues
		if b.Rows+1 == sampleRows {
			expect(b, min(int(min(r.left, int64(r.maxRows)))/sampleRows+1, vec.BatchBytes/size))
		}
	}
	for i, out := range r.outputs {
		if out == nil {
			continue
		}
		resize(b.Cols[i], b.Rows)
		if out.fault != nil {
			b.FailColumn(i, out.fault.Row, out.fault.Err)
		}
	}
	return b, nil
}

// sampleRows is how many of a batch's rows tell how much room the others will need.
const sampleRows = 64

// expect makes room in a batch for so many times its rows, and a few more in case the others are larger.
func expect(b *vec.Batch, times int) {
	for _, col := range b.Cols {
		if col != nil {
			col.Expect(max(1, times+times/16))
		}
	}
}

func (r *Reader) appendRow(row int) {
	c := r.cursor
	if r.options.Raw {
		r.appendValue(r.byKey[0], row)
		return
	}
	find := r.find
	for i, more := c.member(&r.order, opening, find); more && i != unknownKey; i, more = c.member(&r.order, i, find) {
		r.appendValue(r.byKey[i], row)
	}
}

// find returns the place of the key that was just read. The survey knows it unless the file has changed.
func (r *Reader) find(key []byte) int {
	place, ok := r.places[string(key)]
	if !ok {
		r.cursor.failf(r.cursor.from, "the key %.80q is new", key)
		return unknownKey
	}
	return place
}

// appendValue passes over the value if the builder is nil.
func (r *Reader) appendValue(b *builder, row int) {
	if b == nil {
		r.cursor.value(0)
		return
	}
	b.appendAt(r, row)
	if misfit := r.cursor.misfit; misfit != nil {
		r.cursor.misfit = nil
		if b.fault == nil {
			b.fault = &vec.Fault{Row: row, Err: misfit}
		}
	}
}

// Close gives up the reader's buffer.
func (r *Reader) Close() { r.cursor.Release() }
