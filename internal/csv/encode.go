package csv

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/reprise-flow/reprise/internal/vec"
)

// AppendHeader appends the line that names the columns.
func AppendHeader(dst []byte, names []string, delimiter rune) []byte {
	e := newEncoder(delimiter, true)
	for i, name := range names {
		if i > 0 {
			dst = utf8.AppendRune(dst, delimiter)
		}
		if strings.HasPrefix(name, byteOrderMark) || strings.HasPrefix(name, sepLine) {
			dst = appendQuoted(dst, []byte(name))
		} else {
			dst = e.appendCell(dst, []byte(name))
		}
	}
	return append(dst, '\n')
}

// AppendRows appends a line for each row of a batch that has all of its columns. Null is an empty cell, and empty
// text is "".
func AppendRows(dst []byte, b *vec.Batch, delimiter rune) []byte {
	e := newEncoder(delimiter, len(b.Cols) == 1)
	usual := strings.ContainsRune(usualDelimiters, delimiter)
	var scratch []byte
	for row := range b.Rows {
		for i, col := range b.Cols {
			if i > 0 {
				dst = utf8.AppendRune(dst, delimiter)
			}
			switch {
			case col.IsNull(row):
			case col.Type.Kind == vec.KindText:
				dst = e.appendCell(dst, col.At(row))
			case usual && col.Type.Kind != vec.KindBytes:
				dst = col.Format(dst, row)
			default:
				scratch = col.Format(scratch[:0], row)
				dst = e.appendCell(dst, scratch)
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

// encoder marks the bytes that put a cell in quotes.
type encoder [256]bool

// newEncoder quotes every usual delimiter if wary, for lines from which a reader could take the wrong one.
func newEncoder(delimiter rune, wary bool) *encoder {
	e := &encoder{'"': true, '\r': true, '\n': true}
	e[string(delimiter)[0]] = true
	if wary {
		for _, c := range usualDelimiters {
			e[c] = true
		}
	}
	return e
}

func (e *encoder) appendCell(dst, text []byte) []byte {
	if len(text) == 0 || isSpace(text[0]) || isSpace(text[len(text)-1]) {
		return appendQuoted(dst, text)
	}
	for _, c := range text {
		if e[c] {
			return appendQuoted(dst, text)
		}
	}
	return append(dst, text...)
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		before, after, found := bytes.Cut(text, []byte{'"'})
		if dst = append(dst, before...); !found {
			return append(dst, '"')
		}
		dst, text = append(dst, `""`...), after
	}
}
