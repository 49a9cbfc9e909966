package textfile

import (
	"errors"
	"io"
	"slices"
)

// This file holds how a file that has grown at its end is examined a stretch at a time.

// ErrNotInStretches says that a stretch cannot be examined apart from the rest, so the file must be examined whole.
var ErrNotInStretches = errors.New("the file cannot be read in stretches")

// Rest is the end of a file whose start has been examined.
type Rest struct {
	// Reader reads the file from where the stretch before ends. It is of no use if the file is decoded.
	io.Reader
	// Before is the division of that stretch, which has a NextLine.
	Before *Division
}

// skipToRest makes a body start at the Rest of its file, and returns that offset. Decoding can begin only at the start of a
// file, but gives the same text for the same bytes.
func (b *Body) skipToRest(offset int64) (int64, error) {
	rest, decoded := b.File.Rest, b.Stream.Decoded()
	b.Line = rest.Before.NextLine
	switch {
	case decoded != rest.Before.Decoded, b.Stream.zipped:
		return 0, ErrNotInStretches
	case decoded:
		_, err := io.CopyN(io.Discard, b.Text, rest.Before.End()-offset)
		return rest.Before.End(), err
	}
	b.Text = rest
	return rest.Before.End(), nil
}

// End returns the offset after the last part, of which there must be one.
func (d *Division) End() int64 {
	last := d.Parts[len(d.Parts)-1]
	return last.Offset + int64(last.Size)
}

// Append adds the parts of the next stretch.
func (d *Division) Append(next Division) {
	next.Parts = append(d.Parts, next.Parts...)
	*d = next
}

// Coalesce joins neighbouring parts that are small, as those of many short stretches are.
func (d *Division) Coalesce() {
	var parts []Part
	for _, p := range d.Parts {
		if last := len(parts) - 1; last >= 0 && parts[last].Size+p.Size <= d.partSize() {
			parts[last].Size += p.Size
			parts[last].Rows += p.Rows
		} else {
			parts = append(parts, p)
		}
	}
	d.Parts = slices.Clip(parts)
}

// finish takes the last chunk of a file. It cuts off an unfinished line if that is to be held back, and
// notes whether more can follow what is left. Only a line feed makes that certain: a carriage return may be half of a CRLF.
// AfterLine says that the chunk before ended in one.
func (d *Division) finish(c *Chunk, body *Body, afterLine bool) {
	endsLine := func(end int) bool { return end == 0 && afterLine || end > 0 && c.Data[end-1] == '\n' }
	if body.File.HoldBack && !d.Decoded && len(c.Data) > 0 && !endsLine(len(c.Data)) {
		if end := body.LastRowEnd(c.Data); endsLine(end) {
			c.Data = c.Data[:end]
			d.HeldBack = true
		}
	}
	if endsLine(len(c.Data)) {
		d.NextLine = c.LineAt(len(c.Data))
	}
}
