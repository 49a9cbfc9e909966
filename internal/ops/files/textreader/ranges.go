package textreader

import (
	"context"
	"fmt"
	"io"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// This file holds how a cluster's nodes share the survey of one large file. They first count its lines, and then each examines
// ranges that end in a line feed. That may lie inside a row, as in a quoted cell. But a range that begins a row and can be
// examined to its end also ends one, so the ranges are accepted from the first on, and one that fails is joined to the next.

// A range has up to mostUnits of textfile.RangeUnit.
const mostUnits = 64

var lineCounter = source.Inspector[textfile.Range, textfile.Lines]{
	Name: "lines",
	Answer: func(_ context.Context, _ source.File, handle source.Handle, r textfile.Range) (textfile.Lines, error) {
		return textfile.CountLines(handle.Stretch(r.From, r.To-r.From), r.From, r.To)
	},
}

// rangeQuestion asks for the survey of a range.
type rangeQuestion[O any] struct {
	Options  O
	Range    textfile.Range
	HoldBack bool
}

func (f Format[S, O]) rangeInspector() source.Inspector[rangeQuestion[O], S] {
	return source.Inspector[rangeQuestion[O], S]{
		Name: fmt.Sprint(f.Name, " range ", f.Version),
		Answer: func(_ context.Context, file source.File, handle source.Handle, q rangeQuestion[O]) (S, error) {
			text := q.Range.Source(io.NewSectionReader(handle.Stretch(q.Range.From, q.Range.To-q.Range.From), 0, file.Size))
			text.HoldBack = q.HoldBack
			return f.Examine(text, q.Options)
		},
	}
}

// worthRanges reports whether a file is large enough. An object never is, since this node downloads all of it for its stretch's hash.
func (s *surveyor[S, O]) worthRanges(t *Text) bool {
	return source.WorthSharing(s.others, t.Size/2) && !s3.IsURL(t.Path)
}

// rangeSize returns about how many bytes of a file make a range.
func (s *surveyor[S, O]) rangeSize(t *Text) int64 {
	return textfile.RangeUnit * errand.TaskSize(t.Size/textfile.RangeUnit, s.others, 1, mostUnits)
}

// examineInRanges returns the survey of a whole file, from ranges of about some size. If it is not ok, the file must be examined
// at once, which also finds its first error.
func (s *surveyor[S, O]) examineInRanges(file source.File, size int64, holdBack bool) (none S, ok bool) {
	ranges := s.cut(file, size)
	questions := make([]source.Question[rangeQuestion[O]], len(ranges))
	question := func(first, last int) source.Question[rangeQuestion[O]] {
		r := ranges[first]
		r.To = ranges[last].To
		about := rangeQuestion[O]{Options: s.options, Range: r, HoldBack: holdBack && r.To == file.Size}
		return source.Question[rangeQuestion[O]]{File: file, About: about, Weight: r.To - r.From}
	}
	for i := range ranges {
		questions[i] = question(i, i)
	}
	endsRow := func(survey *S, last int) bool {
		if survey == nil || *survey == none || !(*survey).Sound() {
			return false
		}
		return last == len(ranges)-1 || (*survey).Divided().NextLine == ranges[last+1].Line
	}
	answers := s.rangeInspector().Ask(s.ctx, s.others, questions)
	var surveys []S
	for first, last := 0, 0; first < len(ranges); first = last + 1 {
		survey := answers[first]
		// Doubling keeps the work linear where the failure is an error in the file.
		for last = first; !endsRow(survey, last); {
			if last == len(ranges)-1 {
				return none, false
			}
			last = min(2*last-first+1, len(ranges)-1)
			survey = s.rangeInspector().Ask(s.ctx, nil, []source.Question[rangeQuestion[O]]{question(first, last)})[0]
		}
		surveys = append(surveys, *survey)
	}
	if len(surveys) == 0 {
		return none, false
	}
	return s.Join(surveys)
}

// cut returns a file's ranges, or nil if its lines could not be counted.
func (s *surveyor[S, O]) cut(file source.File, size int64) []textfile.Range {
	var questions []source.Question[textfile.Range]
	for from := int64(0); from < file.Size; from += size {
		questions = append(questions, source.Question[textfile.Range]{File: file, About: textfile.Range{From: from, To: min(from+size, file.Size)}, Weight: size})
	}
	var pieces []textfile.Lines
	for _, lines := range lineCounter.Ask(s.ctx, s.others, questions) {
		if lines == nil {
			return nil
		}
		pieces = append(pieces, *lines)
	}
	return textfile.Ranges(pieces, file.Size)
}
