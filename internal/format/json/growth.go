package json

import (
	"io"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// Continue examines the Rest of a file. A stretch ends only between values at the top level, so it needs nothing of the one before.
func Continue(_ *Survey, file textfile.Source, o *Options) (*Survey, error) { return Examine(file, o) }

// Join returns the survey of consecutive stretches together, which is the one that examining them at once gives. It is not ok
// if they have so many keys that some are dropped, since which those are depends on where the text is cut.
func Join(stretches []*Survey) (_ *Survey, ok bool) {
	s := &Survey{Shape: Shape{Traits: object}}
	rows := tree{root: &s.Shape}
	for _, next := range stretches {
		rows.merge(rows.root, &next.Shape)
		if next.Pruned || rows.pruned || rows.err != nil {
			return nil, false
		}
		s.Append(next.Division)
		s.Listed = s.Listed || next.Listed
		s.Latin1Controls = s.Latin1Controls || next.Latin1Controls
		s.CutOff = next.CutOff
	}
	return s, true
}

// HasRanges reports whether a file may be examined in ranges of its bytes, as JSON Lines can.
func HasRanges(file io.Reader, o *Options) bool {
	text, err := textfile.Open(file, o.Encoding)
	return err == nil && !text.Decoded() && len(o.Rows) == 0 && startsWithObject(text)
}

// startsWithObject reports whether a file may be JSON Lines.
func startsWithObject(text *textfile.Stream) bool {
	first, _ := text.Peek(1) // An I/O error is left for the next read to report.
	return string(first) == "{"
}
