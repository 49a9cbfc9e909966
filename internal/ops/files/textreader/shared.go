package textreader

import (
	"context"
	"fmt"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/filetype"
)

// This file holds how a cluster's nodes share the surveys of many files. ranges.go does the same for one large file.

// openingWeight is the source.Question.Weight of a file without text.
const openingWeight = 64 << 10

// Errands returns what a node needs to survey files of the format for another.
func (f Format[S, O]) Errands() []errand.Server {
	return []errand.Server{f.fileInspector().Errand(), f.rangeInspector().Errand(), lineCounter.Errand()}
}

// fileQuestion asks for the stretches of a whole file.
type fileQuestion[S Survey, O any] struct {
	Options O
	// Earlier has those of the content that was last seen at its path.
	Earlier []stretch[S]
}

func (f Format[S, O]) fileInspector() source.Inspector[fileQuestion[S, O], []stretch[S]] {
	return source.Inspector[fileQuestion[S, O], []stretch[S]]{
		Name: fmt.Sprint(f.Name, " stretches ", f.Version),
		Answer: func(ctx context.Context, file source.File, handle source.Handle, q fileQuestion[S, O]) ([]stretch[S], error) {
			s := &surveyor[S, O]{Format: f, ctx: ctx, options: q.Options}
			return s.stretchesOf(&Text{File: &file}, handle, q.Earlier)
		},
	}
}

// share has all nodes survey some files, each of them whole. It leaves out a file that is too large a part of the work for one node,
// unless it cannot be examined in ranges.
func (s *surveyor[S, O]) share(files []int, memory source.Memory) map[int]*[]stretch[S] {
	var total, weight int64
	for _, file := range files {
		total += s.texts[file].Size
	}
	var asked []int
	var questions []source.Question[fileQuestion[S, O]]
	for _, file := range files {
		t := &s.texts[file]
		plain, _ := filetype.CutCompression(t.Path)
		if plain == t.Path && s.worthRanges(t) && t.Size > total/int64(2*(len(s.others)+1)) {
			continue
		}
		t.examined = true
		q := fileQuestion[S, O]{Options: s.options, Earlier: s.earlier(file, memory)}
		questions = append(questions, source.Question[fileQuestion[S, O]]{File: *t.File, About: q, Weight: openingWeight + t.Size})
		asked = append(asked, file)
		weight += openingWeight + t.Size
	}
	if len(asked) < 2 || !source.WorthSharing(s.others, weight) {
		return nil
	}
	found := map[int]*[]stretch[S]{}
	for n, answer := range s.fileInspector().Ask(s.ctx, s.others, questions) {
		found[asked[n]] = answer
	}
	return found
}
