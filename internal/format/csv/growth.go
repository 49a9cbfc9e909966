package csv

import (
	"io"
	"reflect"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// Continue examines the Rest of a file, given the survey of a stretch before it. The first rows decide the layout, so a short file
// may get another as it grows. That is textfile.ErrNotInStretches.
func Continue(earlier *Survey, file textfile.Source, o *Options) (*Survey, error) {
	return examine(file, o, func(l Layout) bool { return reflect.DeepEqual(l, earlier.Layout) })
}

// Join returns the survey of consecutive stretches together, which is the one that examining them at once gives.
func Join(stretches []*Survey) (_ *Survey, ok bool) {
	s := &Survey{Layout: stretches[0].Layout, Profiles: make([]Profile, stretches[0].Width)}
	for _, next := range stretches {
		if next.Shape != s.Shape {
			return nil, false
		}
		found := finding{profiles: next.Profiles, empty: next.EmptyRows, totalLine: next.TotalLine}
		for _, part := range next.Parts {
			found.rows += part.Rows
		}
		s.add(found)
		s.Append(next.Division)
		s.Latin1Controls = s.Latin1Controls || next.Latin1Controls
	}
	s.noteDecimals()
	return s, true
}

// HasRanges reports whether a file may be examined in ranges of its bytes.
func HasRanges(file io.Reader, o *Options) bool {
	text, err := textfile.Open(file, o.Encoding)
	return err == nil && !text.Decoded()
}
