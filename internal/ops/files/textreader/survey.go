package textreader

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
)

// Survey is a pointer to what one pass over some text found. It is remembered between runs.
type Survey interface {
	comparable
	// Sound reports whether a recalled survey is consistent, so that reading by it is safe.
	Sound() bool
	Divided() *textfile.Division
}

// Format is how the files of one text format are examined under some options.
type Format[S Survey, O any] struct {
	Name    string
	Version int
	Examine func(textfile.Source, O) (S, error)
	// Continue examines the Rest of a file, given the survey of the stretch before it.
	Continue func(earlier S, file textfile.Source, options O) (S, error)
	// Join returns a new survey of consecutive stretches together. It is not ok if they must be examined at once.
	Join func([]S) (_ S, ok bool)
	// HasRanges reports whether a file's start allows examining its lines in ranges, and joining those like stretches.
	HasRanges func(io.Reader, O) bool
}

// Surveyed is a reader's files with their surveys.
type Surveyed[S Survey] struct {
	// Surveys has that of each whole file.
	Surveys   []S
	texts     []Text
	stretches [][]stretch[S]
}

// Survey recalls or examines every file, and reports those that cannot be read. What it finds depends on nothing but the
// file's content, the options, and the format with its version. Only a file's stretches depend on how it has grown.
func (f Format[S, O]) Survey(b *ops.Binder, path ops.Files, options O) (_ *Surveyed[S], ok bool) {
	settings, err := json.Marshal(options)
	if err != nil {
		b.Report(path.Line, err)
		return nil, false
	}
	s := &surveyor[S, O]{Format: f, ctx: b.Context, options: options, others: b.Others, texts: make([]Text, len(path.List))}
	s.study = source.Study[[]stretch[S]]{
		Kind: fmt.Sprintf("%s stretches %d %s ", f.Name, f.Version, settings), Table: b.TableName(path),
		Sound: f.sound, Find: s.find, Needs: s.pathKey,
	}
	if len(b.Others) > 0 {
		s.study.Share = s.share
	}
	reader := s.study.Kind + s.study.Table
	for i := range path.List {
		s.texts[i] = Text{File: &path.List[i], stash: b.Stash, reader: reader}
	}
	all, err := s.study.Learn(b.Context, b.Memory, path.List)
	if err != nil {
		b.Check(path.Line, err)
		return nil, false
	}
	s.notePaths(b.Memory)
	surveyed := &Surveyed[S]{Surveys: make([]S, len(all)), texts: s.texts, stretches: all}
	for i, stretches := range all {
		surveyed.Surveys[i], _ = f.whole(stretches) // It is sound.
		s.texts[i].Division = surveyed.Surveys[i].Divided()
	}
	return surveyed, true
}

func (f Format[S, O]) sound(stretches []stretch[S]) bool {
	var none S
	if len(stretches) == 0 || slices.ContainsFunc(stretches, func(s stretch[S]) bool { return s.Survey == none || !s.Survey.Sound() }) {
		return false
	}
	_, ok := f.whole(stretches)
	return ok
}

// whole returns the survey of some stretches together.
func (f Format[S, O]) whole(stretches []stretch[S]) (_ S, ok bool) {
	if len(stretches) == 1 {
		return stretches[0].Survey, true
	}
	surveys := make([]S, len(stretches))
	for i, s := range stretches {
		surveys[i] = s.Survey
	}
	return f.Join(surveys)
}
