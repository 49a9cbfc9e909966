package textreader

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// This file holds how a file that has grown keeps the stretches that it had. The memory says which content was last seen at its
// path. Each stretch of that content is kept if the file still starts with the same bytes, and only the rest is examined.

// holdBackFrom is the size from which an unfinished last line is a stretch of its own in a file that has not been seen to grow.
const holdBackFrom = 16 << 20

// stretch is whole rows of a file, from the end of the stretch before it. Each is a slice.
type stretch[S Survey] struct {
	// End is an offset in the file, and Hash that of all bytes before it.
	End    int64
	Hash   string
	Survey S
}

// surveyor examines the files of one reader.
type surveyor[S Survey, O any] struct {
	Format[S, O]
	ctx     context.Context
	options O
	// others are the nodes that share the work.
	others []errand.Node
	study  source.Study[[]stretch[S]]
	texts  []Text
}

// pathKey is that of the hash which a file had when it was last surveyed.
func (s *surveyor[S, O]) pathKey(file int) string { return s.study.Kind + "at " + s.texts[file].Path }

// notePaths remembers what is now at the paths of the files that may have changed.
func (s *surveyor[S, O]) notePaths(memory source.Memory) {
	hashes := map[string][]byte{}
	var keys []string
	for i := range s.texts {
		if t := &s.texts[i]; t.examined {
			hashes[s.pathKey(i)] = []byte(t.Hash)
		} else if t.JustHashed() {
			hashes[s.pathKey(i)] = []byte(t.Hash)
			keys = append(keys, s.pathKey(i))
		}
	}
	for key, known := range source.RecallAll(s.ctx, memory, keys) {
		if bytes.Equal(known, hashes[key]) {
			delete(hashes, key)
		}
	}
	source.RememberAll(s.ctx, memory, hashes)
}

// find returns the stretches of a file whose content is new.
func (s *surveyor[S, O]) find(file int, memory source.Memory) ([]stretch[S], error) {
	t := &s.texts[file]
	t.examined = true
	earlier := s.earlier(file, memory)
	return source.Inspect(s.ctx, *t.File, source.AtLine, func(handle source.Handle) ([]stretch[S], error) {
		return s.stretchesOf(t, handle, earlier)
	})
}

// earlier returns the stretches of the content that was last seen at a file's path, if any.
func (s *surveyor[S, O]) earlier(file int, memory source.Memory) []stretch[S] {
	if hash, ok := memory.Recall(s.ctx, s.pathKey(file)); ok {
		if stretches, sound := s.study.Recall(s.ctx, memory, string(hash)); sound {
			return stretches
		}
	}
	return nil
}

// stretchesOf keeps those earlier stretches that an open file still has, and examines the rest.
func (s *surveyor[S, O]) stretchesOf(t *Text, handle source.Handle, earlier []stretch[S]) ([]stretch[S], error) {
	p := &pass[S, O]{surveyor: s, text: t, file: t.Prefixes(s.ctx, handle)}
	defer p.file.Close()
	err := p.keepUnchanged(earlier)
	if err == nil {
		grown := len(earlier) > 0 && earlier[len(earlier)-1].End < t.Size
		err = p.examineRest(grown || t.Size >= holdBackFrom)
	}
	if errors.Is(err, textfile.ErrNotInStretches) {
		t.dropStash()
		p.stretches = nil
		err = p.examineRest(false)
	}
	return p.stretches, err
}

// pass finds the stretches of one file, from its first to its last.
type pass[S Survey, O any] struct {
	*surveyor[S, O]
	text      *Text
	file      *source.Prefixes
	stretches []stretch[S]
}

// keepUnchanged takes those first stretches of an earlier file that this one has too, and that more can follow.
func (p *pass[S, O]) keepUnchanged(earlier []stretch[S]) error {
	for _, old := range earlier {
		if old.End > p.text.Size || old.Survey.Divided().NextLine == 0 {
			break
		}
		if hash, err := p.file.Hash(old.End); err != nil || hash != old.Hash {
			return err
		}
		p.stretches = append(p.stretches, old)
	}
	return nil
}

// examineRest adds the rest of the file as a stretch. With holdBack, an unfinished last line is a further one, so that
// finishing it later costs no more than that line.
func (p *pass[S, O]) examineRest(holdBack bool) error {
	survey, err := p.examine(holdBack)
	if err != nil {
		return err
	}
	division := survey.Divided()
	next := stretch[S]{End: p.text.Size, Survey: survey}
	if division.HeldBack {
		next.End = division.End()
	}
	if len(p.stretches) > 0 && len(division.Parts) == 0 {
		return nil // The file was cut where a stretch ends.
	}
	if next.Hash, err = p.file.Hash(next.End); err != nil {
		return err
	}
	p.stretches = append(p.stretches, next)
	if _, ok := p.whole(p.stretches); !ok {
		return textfile.ErrNotInStretches
	}
	if division.NextLine > 0 {
		p.compact()
	}
	if division.HeldBack {
		return p.examineRest(false)
	}
	return nil
}

// examine surveys what follows the stretches. What the format offers to keep goes to the stash.
func (p *pass[S, O]) examine(holdBack bool) (S, error) {
	size := p.text.Size
	if len(p.stretches) == 0 && p.worthRanges(p.text) && p.HasRanges(io.NewSectionReader(p.file, 0, size), p.options) {
		if survey, ok := p.examineInRanges(*p.text.File, p.rangeSize(p.text), holdBack); ok {
			return survey, nil
		}
	}
	file := textfile.Source{Reader: io.NewSectionReader(p.file, 0, size), HoldBack: holdBack}
	if p.text.stash != nil {
		before := 0
		for _, s := range p.stretches {
			before += len(s.Survey.Divided().Parts)
		}
		file.Keep = func(part int, text, notes []byte) { p.text.keep(before+part, text, notes) }
	}
	if len(p.stretches) == 0 {
		return p.Examine(file, p.options)
	}
	last := p.stretches[len(p.stretches)-1]
	file.Rest = &textfile.Rest{Reader: io.NewSectionReader(p.file, last.End, size-last.End), Before: last.Survey.Divided()}
	return p.Continue(last.Survey, file, p.options)
}

// A file keeps up to maxStretches, besides an unfinished line. Beyond that, its last ones become one, whose rows a run must
// read again. That one is at least mergeGrowth times as long as its first member where that is possible, so that a row is read
// again only a few times however often the file grows.
const maxStretches, mergeGrowth = 32, 8

// compact merges the last stretches, if there are too many.
func (p *pass[S, O]) compact() {
	count := len(p.stretches)
	if count <= maxStretches {
		return
	}
	last := p.stretches[count-1]
	first, start := 0, int64(0)
	for ; first < count-2 && mergeGrowth*(p.stretches[first].End-start) > last.End-start; first++ {
		start = p.stretches[first].End
	}
	last.Survey, _ = p.whole(p.stretches[first:]) // All of them have been joined before.
	last.Survey.Divided().Coalesce()
	p.text.dropStash() // The parts have other numbers now.
	p.stretches = append(slices.Clip(p.stretches[:first]), last)
}
