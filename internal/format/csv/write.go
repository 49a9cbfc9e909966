package csv

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Style says how a file is written.
type Style struct {
	Delimiter rune
	NoHeader  bool
	// Spreadsheet begins the file with a byte-order mark, by which Excel knows UTF-8, and puts an apostrophe before
	// text that would be taken for a formula.
	Spreadsheet bool
	// MarkNullRows tells a row that is null in all of several columns from a spreadsheet's blank row.
	MarkNullRows bool
}

// NewWriter begins a file. Null is an empty cell, and empty text is "".
func NewWriter(w io.Writer, schema vec.Schema, style Style) (vec.Writer, error) {
	var head []byte
	if style.Spreadsheet {
		head = []byte(textfile.ByteOrderMark)
	}
	if !style.NoHeader {
		head = newEncoder(style, true).appendHeader(head, schema.Names())
	}
	_, err := w.Write(head)
	rows := &writer{encoder: *newEncoder(style, len(schema) == 1 || style.Spreadsheet), rows: textfile.RowWriter{Out: w}}
	if style.MarkNullRows && len(schema) > 1 {
		rows.encoder.nullRow = paddedNullRow(style.Delimiter, len(schema))
		return &nullRowWriter{writer: rows}, err
	}
	return rows, err
}

type writer struct {
	encoder encoder
	rows    textfile.RowWriter
}

func (w *writer) Write(b *vec.Batch) error {
	e := w.encoder // The copy keeps the present nullRow.
	return w.rows.Write(b, e.appendRows)
}

func (w *writer) Close() error { return w.rows.Flush() }

// encoder spells rows. Several goroutines may use it.
type encoder struct {
	Style
	// quoted marks the bytes that put a cell in quotes, and specials lists them.
	quoted   [256]bool
	specials []byte
	// plain says that numbers and times never need quotes or a guard.
	plain bool
	// nullRow, unless it is nil, stands for a row that is all null.
	nullRow []byte
}

// newEncoder returns an encoder. With wary it quotes cells that hold any of the usual delimiters, for lines from which a
// reader could otherwise guess the wrong one.
func newEncoder(style Style, wary bool) *encoder {
	e := &encoder{Style: style, specials: []byte{'"', '\r', '\n', string(style.Delimiter)[0]}}
	e.plain = strings.ContainsRune(usualDelimiters, e.Delimiter) && !e.Spreadsheet
	if wary {
		e.specials = append(e.specials, usualDelimiters...)
	}
	for _, c := range e.specials {
		e.quoted[c] = true
	}
	return e
}

func (e *encoder) appendHeader(dst []byte, names []string) []byte {
	for i, name := range names {
		if i > 0 {
			dst = utf8.AppendRune(dst, e.Delimiter)
		}
		if text := e.guard([]byte(name)); strings.HasPrefix(name, textfile.ByteOrderMark) || strings.HasPrefix(name, sepLine) {
			dst = appendQuoted(dst, text)
		} else {
			dst = e.appendCell(dst, text)
		}
	}
	return append(dst, '\n')
}

// care is what it takes to write the cells of a column.
type care uint8

const (
	asFormatted care = iota
	// cleanText has none of the special bytes.
	cleanText
	anyText
	anyValue
)

func (e *encoder) careFor(v *vec.Vector) care {
	switch {
	case v.Type.Kind == vec.KindText && !e.Spreadsheet && e.isClean(v):
		return cleanText
	case v.Type.Kind == vec.KindText:
		return anyText
	case e.plain && v.Type.Kind != vec.KindBytes && !v.Type.Nested():
		return asFormatted
	}
	return anyValue
}

// isClean searches all of a column's text at once, which is far quicker than cell by cell, unless it has a large dictionary.
func (e *encoder) isClean(v *vec.Vector) bool {
	const entriesPerRow = 8
	text := v.Bytes[v.Offsets[0]:v.Offsets[len(v.Offsets)-1]]
	return len(v.Offsets) <= entriesPerRow*v.Len && !slices.ContainsFunc(e.specials, func(c byte) bool { return bytes.IndexByte(text, c) >= 0 })
}

func (e *encoder) appendRows(dst []byte, b *vec.Batch) []byte {
	cares := make([]care, len(b.Cols))
	for i, col := range b.Cols {
		cares[i] = e.careFor(col)
	}
	var scratch []byte
	for row := range b.Rows {
		start := len(dst)
		allNull := true
		for i, col := range b.Cols {
			if i > 0 {
				dst = utf8.AppendRune(dst, e.Delimiter)
			}
			if col.IsNull(row) {
				continue
			}
			allNull = false
			switch cares[i] {
			case asFormatted:
				dst = col.Format(dst, row)
			case cleanText:
				if text := col.At(row); hasPadding(text) {
					dst = append(append(append(dst, '"'), text...), '"')
				} else {
					dst = append(dst, text...)
				}
			case anyText:
				dst = e.appendCell(dst, e.guard(col.At(row)))
			case anyValue:
				scratch = col.Format(scratch[:0], row)
				if isNumber(col, row) {
					dst = e.appendCell(dst, scratch)
				} else {
					dst = e.appendCell(dst, e.guard(scratch))
				}
			}
		}
		if allNull && e.nullRow != nil {
			dst = append(dst[:start], e.nullRow...)
		}
		dst = append(dst, '\n')
	}
	return dst
}

// isNumber reports whether a spreadsheet takes a value for a number. It takes -inf for a formula.
func isNumber(v *vec.Vector, row int) bool {
	return v.Type.Numeric() && (v.Type.Kind != vec.KindDouble || !math.IsInf(v.Floats[row], 0))
}

// formulaStarts has the full-width signs too, which East Asian spreadsheets take for the plain ones.
const formulaStarts = "=+-@\t\r\uFF1D\uFF0B\uFF0D\uFF20"

// guard keeps text from being a formula, if the file is for a spreadsheet.
func (e *encoder) guard(text []byte) []byte {
	if !e.Spreadsheet {
		return text
	}
	for _, r := range string(text) {
		if strings.ContainsRune(formulaStarts, r) {
			return append([]byte{'\''}, text...)
		} else if !unicode.IsSpace(r) && unicode.IsGraphic(r) {
			break
		}
	}
	return text
}

// hasPadding reports whether text is empty, or has spaces at an end. Without quotes a reader would lose those.
func hasPadding(text []byte) bool {
	return len(text) == 0 || isSpace(text[0]) || isSpace(text[len(text)-1])
}

func (e *encoder) appendCell(dst, text []byte) []byte {
	if hasPadding(text) {
		return appendQuoted(dst, text)
	}
	for _, c := range text {
		if e.quoted[c] {
			return appendQuoted(dst, text)
		}
	}
	return append(dst, text...)
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		before, after, found := bytes.Cut(text, []byte{'"'})
		dst = append(dst, before...)
		if !found {
			return append(dst, '"')
		}
		dst = append(dst, `""`...)
		text = after
	}
}
