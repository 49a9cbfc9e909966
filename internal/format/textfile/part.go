package textfile

import (
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/exec/inorder"
)

const (
	defaultPartSize = 4 << 20
	// decodedPartSize is smaller, since workers wait for each other while they decode a part.
	decodedPartSize = 1 << 20
)

// Part is a run of whole rows that can be parsed apart from the others.
type Part struct {
	// Offset and Size locate the part in the file or, if that is decoded, in its text.
	Offset int64 `json:"o"`
	Size   int   `json:"s"`
	Line   int64 `json:"l"`
	Rows   int64 `json:"r"`
}

// Division is how a file's text falls into parts.
type Division struct {
	Parts []Part
	// Decoded says that the file is compressed or not UTF-8, so only a Replay with the Encoding can read its parts.
	Decoded  bool   `json:",omitempty"`
	Encoding string `json:",omitempty"`
	// NextLine is the line that text would begin in if it were added at the end. It is 0 unless such text can be examined
	// apart, and leaves these rows as they are.
	NextLine int64 `json:",omitempty"`
	// HeldBack says that the parts leave out an unfinished last line.
	HeldBack bool `json:",omitempty"`
}

// Divided returns the division of a survey that embeds it.
func (d *Division) Divided() *Division { return d }

func (d *Division) partSize() int {
	if d.Decoded {
		return decodedPartSize
	}
	return defaultPartSize
}

// Keep is shown what would take work to have again of each part: its text if the file is decoded, and any notes. Its calls
// may overlap. It may be nil.
type Keep func(part int, text, notes []byte)

var spareNotes = sync.Pool{New: func() any { return &[]byte{} }}

// Source is a file to examine.
type Source struct {
	io.Reader
	Keep Keep
	// Rest, unless it is nil, has the only rows that are to be examined.
	Rest *Rest
	// HoldBack allows leaving out a last line that has no end.
	HoldBack bool
	// end, unless it is 0, is the offset at which the rows are taken to end.
	end int64
}

// Body is the rows of a Stream.
type Body struct {
	Framing
	Stream *Stream
	// Text reads from the first row on, which is at the offset Start of the stream, in Line.
	Text        io.Reader
	Start, Line int64
	File        Source
}

// Examine cuts a body into chunks, which is exact and quick, and examines them in parallel. It merges the findings in
// order, so its error is the first in the file. Merge returns how many rows a finding has. If notes could be kept, a
// chunk has empty ones for examine to append to.
func Examine[Finding any](body Body, examine func(*Chunk) (Finding, error), merge func(Finding) (rows int64, _ error)) (Division, error) {
	d := Division{Decoded: body.Stream.Decoded()}
	if d.Decoded {
		d.Encoding = body.Stream.named
	}
	offset := max(body.Stream.start, 0) + body.Start
	if body.File.Rest != nil {
		var err error
		if offset, err = body.skipToRest(offset); err != nil {
			return d, err
		}
	}
	if body.File.end > 0 {
		body.Text = io.LimitReader(body.Text, body.File.end-offset)
	}
	chunks := chunker{Framing: body.Framing, text: body.Text, size: cmp.Or(body.PartSize, d.partSize()), line: body.Line}
	var ahead inorder.Queue
	var failure, cutErr error
	afterLine := body.File.end > 0 && body.File.Rest != nil // A later range is like a later chunk.
	for failure == nil && !chunks.ended {
		var c Chunk
		c, cutErr = chunks.next()
		if chunks.ended {
			d.finish(&c, &body, afterLine)
		}
		if len(c.Data) == 0 {
			c.Release()
			break
		}
		afterLine = c.Data[len(c.Data)-1] == '\n'
		part := len(d.Parts)
		d.Parts = append(d.Parts, Part{Offset: offset, Size: len(c.Data), Line: c.Line})
		offset += int64(len(c.Data))
		failure = ahead.Add(len(c.Data), func() func() error {
			defer c.Release()
			found, err := examineAndKeep(&c, part, &body, examine)
			if err != nil {
				return func() error { return err }
			}
			return func() (err error) {
				d.Parts[part].Rows, err = merge(found)
				return err
			}
		})
	}
	err := cmp.Or(ahead.Wait(), cutErr)
	return d, err
}

func examineAndKeep[Finding any](c *Chunk, part int, body *Body, examine func(*Chunk) (Finding, error)) (Finding, error) {
	if body.File.Keep == nil {
		return examine(c)
	}
	notes := spareNotes.Get().(*[]byte)
	defer spareNotes.Put(notes)
	c.Notes = (*notes)[:0]
	found, err := examine(c)
	if c.Notes != nil {
		*notes = c.Notes
	}
	var text []byte
	if body.Stream.Decoded() {
		text = c.Data
	}
	if err == nil {
		body.File.Keep(part, text, c.Notes)
	}
	return found, err
}

// Read returns the text of a part of a file that is not decoded.
func (p Part) Read(file io.ReaderAt) (Chunk, error) {
	return p.readFrom(io.NewSectionReader(file, p.Offset, int64(p.Size)))
}

func (p Part) readFrom(text io.Reader) (Chunk, error) {
	c := newChunk(p.Line)
	c.Data = slices.Grow(c.Data, p.Size)[:p.Size]
	_, err := io.ReadFull(text, c.Data)
	return c, err
}
