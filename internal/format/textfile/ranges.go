package textfile

import (
	"bytes"
	"io"
)

// This file holds how a file is cut into ranges of whole lines, which can be examined apart like the stretches of a file that has grown.

// RangeUnit is a little less than a part, so that a range of whole units does not end in a tiny one.
const RangeUnit = defaultPartSize - 32<<10

// Lines is what some bytes of a file tell of its lines.
type Lines struct {
	// Breaks counts the line breaks that end in them.
	Breaks int64
	// Cut is the file's offset just after their first line feed, or 0. BreaksToCut counts the breaks up to there.
	Cut, BreaksToCut int64
}

// CountLines reads a file from one offset up to another.
func CountLines(file io.ReaderAt, from, to int64) (found Lines, _ error) {
	const piece = 256 << 10
	buffer := make([]byte, min(piece, to-from)+1) // One byte more tells whether a last carriage return is half of a CRLF.
	for ; from < to; from += piece {
		size := int(min(piece, to-from))
		n, err := file.ReadAt(buffer[:size+1], from)
		if n < size || err != nil && err != io.EOF {
			return found, err
		}
		text := Chunk{Data: buffer[:n]}
		if feed := bytes.IndexByte(buffer[:size], '\n'); feed >= 0 && found.Cut == 0 {
			found.Cut = from + int64(feed) + 1
			found.BreaksToCut = found.Breaks + text.LineAt(feed+1)
		}
		found.Breaks += text.LineAt(size)
	}
	return found, nil
}

// Range is the bytes of a file from one offset up to another, and the line that they begin in.
type Range struct{ From, To, Line int64 }

// Ranges cuts a file after the first line feed of each piece but the first, given the Lines of all of its pieces.
func Ranges(pieces []Lines, size int64) []Range {
	ranges := []Range{{To: size, Line: 1}}
	line := int64(1)
	for i, p := range pieces {
		if i > 0 && p.Cut > 0 && p.Cut < size {
			ranges[len(ranges)-1].To = p.Cut
			ranges = append(ranges, Range{From: p.Cut, To: size, Line: line + p.BreaksToCut})
		}
		line += p.Breaks
	}
	return ranges
}

// Source returns what examines the rows in a range of a file that is not decoded, as if the file ended there.
func (r Range) Source(file *io.SectionReader) Source {
	s := Source{Reader: file, end: r.To}
	if r.From > 0 {
		before := &Division{Parts: []Part{{Offset: r.From}}, NextLine: r.Line}
		s.Rest = &Rest{Reader: io.NewSectionReader(file, r.From, r.To-r.From), Before: before}
	}
	return s
}
