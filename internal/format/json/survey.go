package json

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// SurveyVersion changes whenever the same file and options could give another Survey.
const SurveyVersion = 4

// Options are the settings that a Survey depends on.
type Options struct {
	// Rows are the keys that lead from each top-level object to an array of rows.
	Rows []string
	// Encoding is a name that passed textfile.CheckEncoding.
	Encoding string
	// Raw leaves the rows whole, as the one column RawColumn.
	Raw bool
	// SkipCutOff accepts a file that ends too soon, less the row that it ends in.
	SkipCutOff bool
	// ReplaceSurrogates reads half of a surrogate pair as U+FFFD.
	ReplaceSurrogates bool
	// TimeTypes lets a column be inferred to be a time.
	TimeTypes bool `json:",omitempty"`
	// PartSize is about how many bytes of text make a Part.
	PartSize int
}

// RawColumn holds whole rows.
const RawColumn = "json"

// Survey is what one pass over a file found. It is remembered as JSON.
type Survey struct {
	// Shape has a field for each column.
	Shape Shape
	textfile.Division
	// Listed says that some row is an element of an array.
	Listed bool
	// CutOff is the line from which a file that ends too soon is left out, or 0.
	CutOff int64 `json:",omitempty"`
	// Latin1Controls is what textfile.Stream.Latin1Controls said.
	Latin1Controls bool `json:",omitempty"`
	// Pruned says that some fields were dropped from the shape to keep it within bounds.
	Pruned bool `json:",omitempty"`
}

// Sound reports whether a recalled survey is consistent.
func (s *Survey) Sound() bool {
	return s.Shape.Traits == object && s.Shape.sound()
}

func (s *Shape) sound() bool {
	return s != nil && !slices.ContainsFunc(s.members(), func(member *Shape) bool { return !member.sound() })
}

// Wrapped returns the keys that lead to an array of objects, if the file is one object that has such an array.
func (s *Survey) Wrapped() []string {
	if s.Listed || s.Shape.Objects != 1 {
		return nil
	}
	keys, _ := s.Shape.longestArray()
	return keys
}

func (s *Shape) longestArray() (keys []string, objects int64) {
	if s.Element != nil {
		return nil, s.Element.Objects
	}
	for _, f := range s.Fields {
		if below, n := f.longestArray(); n > objects {
			keys = append([]string{f.Key}, below...)
			objects = n
		}
	}
	return keys, objects
}

// finding is what one chunk held.
type finding struct {
	shape *Shape
	rows  int64
	// line and lastLine are those of the chunk's start and of what it ends in.
	line, lastLine                     int64
	listed, startsInArray, endsInArray bool
	// cutOff says that the chunk ends inside a row, or elsewhere where text is never cut.
	cutOff bool
	pruned bool
}

// Examine reads a whole file, checks its text and rows, and returns the first thing that is wrong or its survey.
func Examine(file textfile.Source, o *Options) (*Survey, error) {
	text, err := textfile.Open(file, o.Encoding)
	if err != nil {
		return nil, err
	}
	s := &Survey{Shape: Shape{Traits: object}}
	rows := tree{root: &s.Shape}
	var last finding
	file.HoldBack = file.HoldBack && len(o.Rows) == 0 && startsWithObject(text)
	s.Division, err = textfile.Examine(textfile.Body{Framing: o.framing(), Stream: text, Text: text, Line: 1, File: file},
		func(c *textfile.Chunk) (finding, error) { return examineChunk(c, text, o) },
		func(next finding) (int64, error) {
			if file.Rest != nil && last.shape == nil && next.startsInArray {
				return 0, textfile.ErrNotInStretches // A stray comma is best reported with what precedes it.
			}
			if last.cutOff || last.endsInArray != next.startsInArray {
				return 0, fmt.Errorf("line %d: this is not JSON: a bracket or a comma is missing or out of place", next.line)
			}
			last = next
			s.Listed = s.Listed || next.listed
			s.Pruned = s.Pruned || next.pruned
			rows.merge(rows.root, next.shape)
			if rows.err != nil {
				return 0, fmt.Errorf("line %d: %w", next.lastLine, rows.err)
			}
			return next.rows, nil
		})
	if err != nil {
		return nil, err
	}
	if last.cutOff || last.endsInArray {
		if s.HeldBack {
			return nil, textfile.ErrNotInStretches
		}
		s.CutOff = last.lastLine
		s.NextLine = 0
	}
	s.Pruned = s.Pruned || rows.pruned
	s.Latin1Controls = text.Latin1Controls()
	if s.CutOff > 0 && !o.SkipCutOff {
		return nil, fmt.Errorf("line %d: %w, since the file ends before what is open here is closed; "+
			"set `skip_cut_off: true` to read the whole rows above", s.CutOff, errCutOff)
	}
	if o.Raw {
		s.Shape.Fields = []*Shape{{Key: RawColumn, Traits: sprawling}}
	}
	return s, nil
}

// examineChunk makes the chunk's index its notes, if it has room for them.
func examineChunk(chunk *textfile.Chunk, text *textfile.Stream, o *Options) (finding, error) {
	var x *indexer
	if chunk.Notes != nil && !o.Raw {
		x = &indexer{entries: chunk.Notes}
	}
	c := newCursor(*chunk, o)
	found, end := examineRows(c, x)
	if x != nil {
		chunk.Notes = x.index()
	}
	rows := *chunk
	if errors.Is(c.err, errCutOff) {
		// The row that is cut off must leave no trace, and may end inside a character.
		rows.Data = rows.Data[:end]
		before, _ := examineRows(newCursor(rows, o), nil)
		found.shape = before.shape
		found.cutOff = true
		c.err = nil
	}
	return found, cmp.Or(text.Check(rows), c.err)
}

// examineRows returns what a chunk holds, and the offset after its last whole row. The indexer may be nil.
func examineRows(c *cursor, x *indexer) (found finding, end int) {
	found = finding{shape: &Shape{}, line: c.Line, startsInArray: startsInArray(c.Data)}
	rows := tree{root: found.shape, indexer: x}
	for c.nextRow() {
		found.listed = found.listed || c.depth > 0
		if x != nil {
			x.add(c.row, rowStart)
		}
		if c.options.Raw {
			c.value(0)
		} else {
			rows.observe(c, rows.root, -1)
		}
		if rows.err != nil {
			c.failf(c.row, "%w", rows.err)
		}
		if c.err != nil {
			break
		}
		found.rows++
		end = c.at
	}
	if c.row < 0 {
		found.lastLine = c.LineAt(c.at)
	} else {
		found.lastLine = c.LineAt(c.row)
	}
	found.pruned = rows.pruned
	found.endsInArray = c.depth > 0
	found.cutOff = c.depth > 0 && c.empty
	return found, end
}
