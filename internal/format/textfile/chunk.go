package textfile

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"
)

// MaxRowSize is the most bytes that a row may have. It bounds what an unclosed quote can cost.
const MaxRowSize = 32 << 20

// Chunk is the text of some whole rows.
type Chunk struct {
	Data []byte
	// Line is the number of the line that Data starts in.
	Line int64
	// Notes are what a format found out when it examined the chunk, to read it faster. They may be missing at any time.
	Notes []byte
	// breaks is the number of line breaks before the offset counted, which is the last that LineAt was asked for.
	counted, breaks int
	// pooled says that Data came from the pool.
	pooled bool
}

// LineAt returns the line of an offset. It counts from the last one that it was asked for, or from the start if that is nearer.
func (c *Chunk) LineAt(offset int) int64 {
	if offset < c.counted/2 || c.counted > len(c.Data) {
		c.counted, c.breaks = 0, 0
	}
	if offset >= c.counted {
		c.breaks += c.breaksIn(c.counted, offset)
	} else {
		c.breaks -= c.breaksIn(offset, c.counted)
	}
	c.counted = offset
	return c.Line + int64(c.breaks)
}

func (c *Chunk) breaksIn(from, to int) int {
	breaks := bytes.Count(c.Data[from:to], []byte{'\n'})
	if returns := bytes.Count(c.Data[from:to], []byte{'\r'}); returns > 0 {
		breaks += returns - bytes.Count(c.Data[from:min(to+1, len(c.Data))], []byte("\r\n"))
	}
	return breaks
}

// Errorf returns an error that begins with the line of an offset.
func (c *Chunk) Errorf(offset int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", c.LineAt(offset), fmt.Errorf(format, args...))
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// newChunk returns one without data, whose memory comes from the pool.
func newChunk(line int64) Chunk {
	return Chunk{Data: (*buffers.Get().(*[]byte))[:0], Line: line, pooled: true}
}

// Release gives up the chunk's memory, and leaves it empty.
func (c *Chunk) Release() {
	if data := c.Data; c.pooled && cap(data) <= 2*defaultPartSize {
		buffers.Put(&data)
	}
	*c = Chunk{}
}

// Framing says how a format's text divides into rows.
type Framing struct {
	// LastRowEnd returns the last offset at which data may be cut, or 0. Data starts at such a cut, and more follows.
	LastRowEnd func(data []byte) int
	// Advice is appended to the error for a row that is too long.
	Advice string
	// PartSize is about how many bytes of text make a Part, or 0 for the usual.
	PartSize int
}

// chunker cuts text into chunks.
type chunker struct {
	Framing
	text io.Reader
	size int
	line int64

	rest  []byte
	ended bool
}

// next returns the next chunk, until the text has ended. The last may have no data.
func (c *chunker) next() (Chunk, error) {
	out := newChunk(c.line)
	out.Data = append(out.Data, c.rest...)
	for size := c.size; ; size = min(2*size, MaxRowSize) {
		if err := c.fill(&out, size); err != nil {
			return Chunk{}, err
		}
		if c.ended {
			return out, nil
		}
		if end := c.LastRowEnd(out.Data); end > 0 {
			c.rest = append(c.rest[:0], out.Data[end:]...)
			c.line = out.LineAt(end)
			out.Data = out.Data[:end]
			return out, nil
		}
		if size >= MaxRowSize {
			return Chunk{}, c.TooLong(out.Line)
		}
	}
}

// TooLong returns the error for a row of more than MaxRowSize.
func (f Framing) TooLong(line int64) error {
	return fmt.Errorf("line %d: the row is longer than the limit of %d MiB; %s", line, MaxRowSize>>20, f.Advice)
}

func (c *chunker) fill(out *Chunk, size int) error {
	out.Data = slices.Grow(out.Data, max(0, size-len(out.Data)))
	for len(out.Data) < size && !c.ended {
		n, err := c.text.Read(out.Data[len(out.Data):size])
		out.Data = out.Data[:len(out.Data)+n]
		c.ended = err == io.EOF
		if err != nil && !c.ended {
			return err
		}
	}
	return nil
}
