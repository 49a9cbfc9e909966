package json

import (
	"bytes"
	"io"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/vec"
)

// NewLinesWriter begins JSON Lines: an object for each row.
func NewLinesWriter(w io.Writer, schema vec.Schema) (vec.Writer, error) {
	return newWriter(w, schema), nil
}

// NewArrayWriter begins one array, with each row's object on a line of its own.
func NewArrayWriter(w io.Writer, schema vec.Schema) (vec.Writer, error) {
	_, err := io.WriteString(w, "[")
	return &arrayWriter{writer: newWriter(w, schema)}, err
}

type writer struct {
	rows textfile.RowWriter
	row  *encoder
}

func newWriter(w io.Writer, schema vec.Schema) *writer {
	row := newEncoder(schema)
	return &writer{row: row, rows: textfile.RowWriter{Out: w, RowBytes: row.keyBytes()}}
}

// write puts some text before and after each row.
func (w *writer) write(b *vec.Batch, before, after string) error {
	return w.rows.Write(b, func(dst []byte, b *vec.Batch) []byte {
		for row := range b.Rows {
			dst = append(w.row.appendObject(append(dst, before...), b.Cols, row), after...)
		}
		return dst
	})
}

func (w *writer) Write(b *vec.Batch) error { return w.write(b, "", "\n") }

func (w *writer) Close() error { return w.rows.Flush() }

type arrayWriter struct {
	*writer
	begun bool
}

func (w *arrayWriter) Write(b *vec.Batch) error {
	if !w.begun && b.Rows > 0 {
		w.begun = true
		if err := w.write(b.Slice(0, 1), "\n", ""); err != nil {
			return err
		}
		b = b.Slice(1, b.Rows)
	}
	return w.write(b, ",\n", "")
}

func (w *arrayWriter) Close() error {
	if err := w.rows.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w.rows.Out, "\n]\n")
	return err
}

// encoder has the keys of a row or a nested type, each in quotes and with its colon. Several goroutines may use it.
type encoder struct {
	keys    [][]byte
	members []*encoder
}

// keyBytes returns the size of the keys at all depths.
func (e *encoder) keyBytes() (size int) {
	for i, key := range e.keys {
		size += len(key) + e.members[i].keyBytes()
	}
	return size
}

func newEncoder(fields vec.Schema) *encoder {
	e := &encoder{}
	for _, f := range fields {
		e.keys = append(e.keys, append(appendString(nil, []byte(f.Name)), ':'))
		e.members = append(e.members, newEncoder(f.Type.Fields()))
	}
	return e
}

// appendString appends text in quotes. The text is valid UTF-8, so this cannot fail.
func appendString(dst, text []byte) []byte {
	if jsonscan.Verbatim(text, 0) == len(text) {
		return append(append(append(dst, '"'), text...), '"')
	}
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

func (e *encoder) appendObject(dst []byte, fields []*vec.Vector, row int) []byte {
	dst = append(dst, '{')
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = e.members[i].appendValue(append(dst, e.keys[i]...), field, row)
	}
	return append(dst, '}')
}

func (e *encoder) appendArray(dst []byte, v *vec.Vector, row int) []byte {
	dst = append(dst, '[')
	for at := v.Offsets[row]; at < v.Offsets[row+1]; at++ {
		if at > v.Offsets[row] {
			dst = append(dst, ',')
		}
		dst = e.members[0].appendValue(dst, v.Children[0], at)
	}
	return append(dst, ']')
}

func (e *encoder) appendValue(dst []byte, v *vec.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	switch v.Type.Kind {
	case vec.KindBoolean, vec.KindInt:
		return v.Format(dst, row)
	case vec.KindDecimal:
		// Most parsers, DuckDB's too, pass a number with a fraction through a double. A string keeps its digits.
		number := v.Format(dst, row)
		if _, _, long := longFraction(number[len(dst):]); !long {
			return number
		}
	case vec.KindDouble:
		if f := v.Floats[row]; !math.IsNaN(f) && !math.IsInf(f, 0) { // JSON has no such numbers.
			return v.Format(dst, row)
		}
	case vec.KindText:
		return appendString(dst, v.At(row))
	case vec.KindTimestamp, vec.KindTimestampTZ:
		return append(appendISOTime(append(dst, '"'), v, row), '"')
	case vec.KindBytes:
		return appendString(dst, v.Format(nil, row))
	case vec.KindList:
		return e.appendArray(dst, v, row)
	case vec.KindStruct:
		return e.appendObject(dst, v.Children, row)
	}
	return append(v.Format(append(dst, '"'), row), '"')
}

// appendISOTime respells a cast to text, with a T before the time of day and Z for UTC.
func appendISOTime(dst []byte, v *vec.Vector, row int) []byte {
	start := len(dst)
	dst = v.Format(dst, row)
	dst[start+bytes.IndexByte(dst[start:], ' ')] = 'T'
	if v.Type.Kind == vec.KindTimestampTZ {
		return append(bytes.TrimSuffix(dst, []byte("+00")), 'Z')
	}
	return dst
}

// ValueFormatter returns a function that appends one value of a type as JSON.
func ValueFormatter(t vec.Type) func(dst []byte, v *vec.Vector, row int) []byte {
	return newEncoder(t.Fields()).appendValue
}
