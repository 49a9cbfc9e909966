package csv

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// SurveyVersion changes whenever the same file and options could give another Survey.
const SurveyVersion = 5

// Survey is what one pass over a file found. It takes a few bytes for each column and part, and is remembered as JSON.
type Survey struct {
	Layout
	// Profiles has an element for each column.
	Profiles []Profile
	// DecimalCommas says that some column's numbers can be read only with a decimal comma.
	DecimalCommas bool
	// DecimalPoints says the same of points.
	DecimalPoints bool
	EmptyRows     EmptyRows
	// TotalLine is the line of the last row, if that looks like a total.
	TotalLine int64 `json:",omitempty"`
	// Latin1Controls is what textfile.Stream.Latin1Controls said.
	Latin1Controls bool `json:",omitempty"`
	textfile.Division
}

// Examine reads a whole file, checks its text and rows, and returns the first thing that is wrong or its survey.
func Examine(file textfile.Source, o *Options) (*Survey, error) {
	return examine(file, o, func(Layout) bool { return true })
}

func examine(file textfile.Source, o *Options, accepts func(Layout) bool) (*Survey, error) {
	text, err := textfile.Open(file, o.Encoding)
	if err != nil {
		return nil, err
	}
	layout, rows, err := readLayout(text, o)
	if err != nil {
		return nil, err
	}
	if !accepts(layout) {
		return nil, textfile.ErrNotInStretches
	}
	s := &Survey{Layout: layout, Profiles: make([]Profile, layout.Width)}
	if layout.Width == 0 {
		return s, nil
	}
	body := textfile.Body{Framing: newGrid(s.Shape, o).framing(o), Stream: text, Text: rows, Start: s.Start, Line: s.Line, File: file}
	s.Division, err = textfile.Examine(body, func(c *textfile.Chunk) (finding, error) {
		if err := text.Check(*c); err != nil {
			return finding{}, err
		}
		return examineChunk(*c, s.Shape, o)
	}, func(next finding) (int64, error) {
		s.add(next)
		return next.rows, nil
	})
	if err != nil {
		return nil, err
	}
	s.noteDecimals()
	s.Latin1Controls = text.Latin1Controls()
	return s, nil
}

func (s *Survey) noteDecimals() {
	s.DecimalCommas = s.Delimiter != ',' && slices.ContainsFunc(s.Profiles, func(p Profile) bool {
		return p.Traits.only(numbers) && p.Traits.has(comma) && p.Traits.fits(',')
	})
	s.DecimalPoints = slices.ContainsFunc(s.Profiles, func(p Profile) bool { return p.Traits.only(numbers) && p.Traits.has(point) })
}

// Sound reports whether a recalled survey is consistent.
func (s *Survey) Sound() bool {
	return len(s.Header) == s.Width && len(s.Profiles) == s.Width && s.Most >= s.Width
}

// finding is what one chunk held.
type finding struct {
	profiles []Profile
	empty    EmptyRows
	// totalLine is as in Survey, if the chunk has rows.
	rows, totalLine int64
}

func (s *Survey) add(next finding) {
	s.EmptyRows.add(next.empty)
	if next.rows > 0 {
		s.TotalLine = next.totalLine
	}
	for i, p := range next.profiles {
		s.Profiles[i].add(p)
	}
}

func examineChunk(c textfile.Chunk, shape Shape, o *Options) (finding, error) {
	g := newGrid(shape, o)
	nulls := o.nullSet()
	found := finding{profiles: make([]Profile, shape.Width)}
	defer g.end()
	g.begin(c)
	for !g.done() {
		if err := g.fill(max(1, batchCells/shape.Most), windowSize); err != nil {
			return finding{}, err
		}
		for i := range found.profiles {
			found.profiles[i].observe(g, i, nulls, o.TimeTypes)
		}
		if g.rows > 0 {
			found.rows += int64(g.rows)
			found.totalLine = g.totalLine()
		}
	}
	found.empty = g.empty
	return found, nil
}
