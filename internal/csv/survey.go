package csv

import (
	"context"
	"io"
	"runtime"
	"slices"
)

// SurveyVersion changes whenever the same file and options could give another Survey.
const SurveyVersion = 1

const (
	// maxAhead caps the chunks of one file that are examined at once.
	maxAhead = 8
	// surveyCells keeps a grid within the processor's first cache.
	surveyCells = 2048
)

// Survey is what one pass over a file found. It takes a few bytes a column and a part, and survives as JSON.
type Survey struct {
	Layout
	// Profiles has an element for each column.
	Profiles []Profile
	// DecimalCommas says that some column's numbers can only have them.
	DecimalCommas bool
	Parts         []Part
}

// Part is a run of whole rows that can be read apart from the others.
type Part struct {
	// Offset and Size are in the file. Size is 0 for all the rows of a file that can be read only from its start.
	Offset int64 `json:"o"`
	Size   int   `json:"s"`
	Line   int64 `json:"l"`
}

// Examine reads a whole file, checks its text and rows, and returns the first thing that is wrong or its survey.
func Examine(ctx context.Context, file io.Reader, o *Options) (*Survey, error) {
	text, err := openText(cancellable{ctx, file}, o.Encoding)
	if err != nil {
		return nil, err
	}
	layout, body, err := readLayout(text, o)
	if err != nil {
		return nil, err
	}
	s := &Survey{Layout: layout, Profiles: make([]Profile, layout.Width)}
	if layout.Width == 0 {
		return s, nil
	}
	if err := s.examineBody(text, body, o); err != nil {
		return nil, err
	}
	if text.start < 0 && len(s.Parts) > 0 {
		s.Parts = []Part{{Line: s.Line}}
	}
	s.DecimalCommas = s.Delimiter != ',' && slices.ContainsFunc(s.Profiles, func(p Profile) bool {
		return p.Traits.only(numbers) && p.Traits.has(comma) && p.Traits.fits(',')
	})
	return s, nil
}

// finding is what one chunk held.
type finding struct {
	profiles []Profile
	err      error
}

// examineBody cuts chunks in order, which is exact and quick, and examines them in parallel.
func (s *Survey) examineBody(text *textStream, body io.Reader, o *Options) error {
	chunks := chunker{text: body, dialect: newDialect(s.Delimiter, o), size: o.partSize(), line: s.Line}
	var pending []chan finding
	var failure error
	collect := func(leave int) {
		for ; len(pending) > leave; pending = pending[1:] {
			found := <-pending[0]
			if failure == nil {
				failure = found.err
			}
			for i, p := range found.profiles {
				s.Profiles[i].add(p)
			}
		}
	}
	var cutErr error
	for offset := text.start + s.Start; failure == nil; {
		var c chunk
		if c, cutErr = chunks.next(); len(c.data) == 0 {
			c.release()
			break
		}
		s.Parts = append(s.Parts, Part{Offset: offset, Size: len(c.data), Line: c.line})
		offset += int64(len(c.data))
		found := make(chan finding, 1)
		pending = append(pending, found)
		go func() { found <- examineChunk(c, text, s.Shape, o) }()
		collect(min(runtime.GOMAXPROCS(0), maxAhead))
	}
	if collect(0); failure != nil {
		return failure
	}
	return cutErr
}

func examineChunk(c chunk, text *textStream, shape Shape, o *Options) finding {
	defer c.release()
	if err := text.check(c); err != nil {
		return finding{err: err}
	}
	g, nulls, profiles := newGrid(shape, o), o.nullSet(), make([]Profile, shape.Width)
	for g.chunk = c; !g.done(); {
		if err := g.fill(max(1, surveyCells/shape.Width), len(c.data)); err != nil {
			return finding{err: err}
		}
		for i := range profiles {
			profiles[i].observe(g, i, nulls)
		}
	}
	return finding{profiles: profiles}
}

// cancellable is a reader that fails once its context has ended.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
