package csv

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/format/textvalue"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Delimiters alone are how a spreadsheet saves a blank row, which is no data. So a row that is null in all of several
// columns is written with a mark. Where a column of numbers, dates or booleans has shown a value, the mark is "" in that
// column, which is null there. Otherwise the row begins with one byte of padding.

// paddedNullRow returns a row of nulls that is marked by padding, without its line end.
func paddedNullRow(delimiter rune, width int) []byte {
	row := []byte{' '}
	if delimiter == ' ' {
		row[0] = '\t'
	}
	return append(row, bytes.Repeat([]byte(string(delimiter)), width-1)...)
}

// quotedNullRow returns one that is marked in a column.
func quotedNullRow(delimiter rune, width, column int) []byte {
	row := bytes.Repeat([]byte(string(delimiter)), width-1)
	return slices.Insert(row, column*utf8.RuneLen(delimiter), '"', '"')
}

// nullRowWriter chooses the mark for the rows that are all null.
type nullRowWriter struct {
	*writer
	// marked says that a column takes "".
	marked bool
	// leading counts the rows of nulls that wait for the first other row, which may show such a column.
	leading int
	begun   bool
}

func (w *nullRowWriter) Write(b *vec.Batch) error {
	if !w.begun {
		first, _ := firstValue(b, func(vec.Type) bool { return true })
		w.leading += first
		b = b.Slice(first, b.Rows)
	}
	if !w.marked {
		row, column := firstValue(b, neverText)
		if err := w.write(b.Slice(0, row)); err != nil || row == b.Rows {
			return err
		}
		w.marked = true
		w.encoder.nullRow = quotedNullRow(w.encoder.Delimiter, len(b.Cols), column)
		b = b.Slice(row, b.Rows)
	}
	return w.write(b)
}

// firstValue finds the first row, and in it the first column, that has a value of a wanted type. If none has, the row is
// the batch's end.
func firstValue(b *vec.Batch, wanted func(vec.Type) bool) (row, column int) {
	row = b.Rows
	for i, col := range b.Cols {
		if !wanted(col.Type) {
			continue
		}
		first := 0
		for first < row && col.IsNull(first) {
			first++
		}
		if first < row {
			row, column = first, i
		}
	}
	return row, column
}

func (w *nullRowWriter) write(b *vec.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	if err := w.writeLeading(); err != nil {
		return err
	}
	return w.writer.Write(b)
}

func (w *nullRowWriter) Close() error {
	if err := w.writeLeading(); err != nil {
		return err
	}
	return w.writer.Close()
}

func (w *nullRowWriter) writeLeading() error {
	w.begun = true
	for ; w.leading > 0; w.leading-- {
		if _, err := w.rows.Out.Write(append(slices.Clip(w.encoder.nullRow), '\n')); err != nil {
			return err
		}
	}
	return nil
}

// neverText reports whether a column of a type is inferred to be something else than text when it is read back.
func neverText(t vec.Type) bool {
	switch t {
	case vec.Boolean, vec.Int, vec.Double, vec.Date, vec.Timestamp, vec.TimestampTZ:
		return true
	}
	return t.Kind == vec.KindDecimal && t.Precision <= textvalue.SafeDigits
}
