package csv

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"
)

// MaxRowSize is the most bytes that a row may have. It bounds what an unclosed quote can cost.
const MaxRowSize = 32 << 20

// chunk is the text of some whole rows.
type chunk struct {
	data []byte
	// line is the number of the line that data starts in.
	line int64
}

func (c chunk) lineAt(offset int) int64 {
	before := c.data[:offset]
	breaks := bytes.Count(before, []byte{'\n'})
	if returns := bytes.Count(before, []byte{'\r'}); returns > 0 {
		breaks += returns - bytes.Count(before, []byte("\r\n"))
	}
	return c.line + int64(breaks)
}

func (c chunk) errorf(offset int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", c.lineAt(offset), fmt.Errorf(format, args...))
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// release gives up a chunk that came from a chunker.
func (c chunk) release() {
	if c.data != nil {
		buffers.Put(&c.data)
	}
}

// chunker cuts text into chunks. It looks only at quotes, so it is several times as fast as splitting cells.
type chunker struct {
	text    io.Reader
	dialect dialect
	size    int
	line    int64

	rest  []byte
	ended bool
}

// next returns a chunk without data after the last.
func (c *chunker) next() (chunk, error) {
	if c.ended {
		return chunk{}, nil
	}
	out := chunk{data: append((*buffers.Get().(*[]byte))[:0], c.rest...), line: c.line}
	for size := c.size; ; size = min(2*size, MaxRowSize) {
		if err := c.fill(&out, size); err != nil {
			return chunk{}, err
		}
		if c.ended {
			return out, nil
		}
		if end := c.dialect.lastRowEnd(out.data); end > 0 {
			c.rest, c.line = append(c.rest[:0], out.data[end:]...), out.lineAt(end)
			out.data = out.data[:end]
			return out, nil
		}
		if size >= MaxRowSize {
			return chunk{}, out.errorf(0, "the row is longer than the limit of %d MiB; is a quote never closed? %s",
				MaxRowSize>>20, quoteAdvice)
		}
	}
}

func (c *chunker) fill(out *chunk, size int) error {
	out.data = slices.Grow(out.data, max(0, size-len(out.data)))
	for len(out.data) < size && !c.ended {
		n, err := c.text.Read(out.data[len(out.data):size])
		out.data = out.data[:len(out.data)+n]
		if c.ended = err == io.EOF; err != nil && !c.ended {
			return err
		}
	}
	return nil
}

// lastRowEnd returns the offset after the last line break outside quotes, or 0. Data starts at a row, and more follows.
func (d *dialect) lastRowEnd(data []byte) int {
	data = bytes.TrimSuffix(data, []byte{'\r'}) // It may be half of a CRLF.
	end := 0
	for outside, at := 0, 0; ; {
		open := indexQuote(data, at)
		if open < 0 || d.literal {
			return afterLastBreak(data, outside, len(data), end)
		}
		if at = open + 1; !d.startsCell(data, open) {
			continue
		}
		end = afterLastBreak(data, outside, open, end)
		closing, _ := closingQuote(data, at)
		if closing < 0 {
			return end
		}
		outside, at = closing+1, closing+1
	}
}

func afterLastBreak(data []byte, from, to, otherwise int) int {
	for ; to > from; to-- {
		if isBreak(data[to-1]) {
			return to
		}
	}
	return otherwise
}

// startsCell reports whether only padding lies between the start of a cell and an offset outside quotes.
func (d *dialect) startsCell(data []byte, at int) bool {
	for at > 0 && d.pads(data[at-1]) {
		at--
	}
	return at == 0 || isBreak(data[at-1]) || bytes.HasSuffix(data[:at], d.delimiter)
}
