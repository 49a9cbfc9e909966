package json

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/format/textvalue"
)

const rawAdvice = "set `raw: true` to read each row as JSON text"

// cursor walks the values of a chunk. After a failure it gives nothing more, so its callers check err once a row.
type cursor struct {
	textfile.Chunk
	options *Options
	syntax  jsonscan.Syntax
	// at is the offset that has been reached, from that of the last key or value, and row that of the open row, or -1.
	at, from, row int
	wrapping
	scratch []byte
	err     error
	// misfit says that the column being read has a value of another type than it was declared with. Reading goes on.
	misfit error
}

func newCursor(chunk textfile.Chunk, o *Options) *cursor {
	c := &cursor{Chunk: chunk, options: o, row: -1}
	c.syntax = jsonscan.Syntax{NotFinite: true, HalfPairs: o.ReplaceSurrogates || o.Raw}
	if startsInArray(chunk.Data) {
		c.wrapping = wrapping{depth: len(o.Rows) + 1, found: true}
	}
	return c
}

// peek returns the first byte of the next value, or 0 if there is none or after a failure.
func (c *cursor) peek() byte {
	if c.at >= len(c.Data) || c.err != nil {
		return 0
	}
	return c.Data[c.at]
}

// advance moves to an offset that jsonscan gave for the text that comes next, and reports whether that was well formed.
func (c *cursor) advance(to int) bool {
	if to == jsonscan.Malformed {
		c.malformed()
		return false
	}
	c.at = to
	return true
}

// value returns the next value as the file has it. That lies inside so many objects and arrays of its row.
func (c *cursor) value(depth int) []byte {
	c.from = c.at
	if !c.advance(c.syntax.Value(c.Data, c.at, c.depth+depth)) {
		return []byte(`""`)
	}
	return c.Data[c.from:c.at]
}

// text returns the content of the next string, which lasts until the next call.
func (c *cursor) text() []byte {
	data, at := c.Data, c.at
	c.from = at
	if end := jsonscan.Verbatim(data, at+1); end < len(data) && data[end] == '"' && data[at] == '"' {
		c.at = end + 1
		return data[at+1 : end]
	}
	end, _ := c.syntax.String(data, at)
	if !c.advance(end) {
		return nil
	}
	c.scratch, _ = jsontext.AppendUnquote(c.scratch[:0], c.Data[c.from:end])
	return c.scratch
}

// plain returns the next value and its size, if it is a textvalue.Plain. Otherwise the size is 0. It does not move on.
func (c *cursor) plain() (n textvalue.Plain, size int) {
	text := c.Data[c.at:]
	n, size = textvalue.ScanPlain(text, '.')
	if size == 0 || size == len(text) || text[size] == '.' || text[size]|0x20 == 'e' || n.Before > 1 && firstDigit(text) == '0' {
		return n, 0
	}
	return n, size
}

func firstDigit(number []byte) byte {
	if number[0] == '-' {
		return number[1]
	}
	return number[0]
}

// element moves to an array's next element, from the one before or from the opening bracket. If there is none, it passes
// the array's end.
func (c *cursor) element(first bool) bool {
	at := c.at
	if first {
		at++
	} else if at+1 < len(c.Data) && c.Data[at] == ',' && c.Data[at+1] > ' ' {
		c.at++
		return c.err == nil
	}
	next, more := jsonscan.Next(c.Data, at, ']', first)
	return c.advance(next) && more && c.err == nil
}

// key reads a member's key, which lasts as text's does, and moves to its value.
func (c *cursor) key() (key []byte, ok bool) {
	key = c.text()
	return key, c.err == nil && c.advance(jsonscan.Colon(c.Data, c.at))
}

func (c *cursor) failf(offset int, format string, args ...any) {
	if c.err == nil {
		c.err = c.Errorf(offset, format, args...)
	}
}

// misfitf sets misfit, for the last value.
func (c *cursor) misfitf(format string, args ...any) {
	if c.misfit == nil {
		c.misfit = c.Errorf(c.from, format, args...)
	}
}
