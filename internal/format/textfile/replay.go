package textfile

import "io"

// Replay reads the parts of a file whose text had to be unpacked or decoded, from the first to the last.
type Replay struct {
	text *Stream
	// offset is the place in the text that has been reached.
	offset int64
}

// NewReplay begins at the start of a file that was examined with the same encoding.
func NewReplay(file io.Reader, encoding string) (*Replay, error) {
	text, err := Open(file, encoding)
	return &Replay{text: text}, err
}

// Read returns the text of a part, which must come after the last that was read.
func (r *Replay) Read(p Part) (Chunk, error) {
	if _, err := r.text.Discard(int(p.Offset - r.offset)); err != nil {
		return Chunk{}, err
	}
	r.offset = p.Offset + int64(p.Size)
	return p.readFrom(r.text)
}
