package textreader

import (
	"context"
	"io"
	"sync"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
)

// Text is a file that has been examined.
type Text struct {
	*source.File
	*textfile.Division
	// stash may hold the decoded text of its parts and the notes on them, if this process has examined it.
	stash    *spill.Stash
	examined bool
	// reader names the options and the table that it was examined for. In another, the same content may have other parts.
	reader string
}

func (t *Text) stashKey() string { return t.reader + t.Hash }

func (t *Text) dropStash() { t.stash.Drop(t.stashKey()) }

func textOf(part int) int  { return 2 * part }
func notesOn(part int) int { return 2*part + 1 }

func (t *Text) keep(part int, text, notes []byte) {
	if len(text) > 0 {
		t.stash.Put(t.stashKey(), textOf(part), text)
	}
	if len(notes) > 0 {
		t.stash.Put(t.stashKey(), notesOn(part), notes)
	}
}

// loader gives the workers of one step the parts of a file, each once.
type loader struct {
	*Text

	// The rest is for a file that is decoded.
	mutex  sync.Mutex
	handle source.Handle
	replay *textfile.Replay
	// next is the first part that the replay has not passed, and err what keeps it from going on.
	next int
	err  error
	// given marks the parts that came from the stash or are not wanted. Early holds those that were decoded on the way to a later one.
	given []bool
	early map[int]textfile.Chunk
}

// startLoaders returns a loader for each text. They give up what they hold when the context ends.
func startLoaders(ctx context.Context, texts []Text) []loader {
	loaders := make([]loader, len(texts))
	for i := range loaders {
		loaders[i].Text = &texts[i]
		if texts[i].Decoded {
			loaders[i].given = make([]bool, len(texts[i].Parts))
			loaders[i].early = map[int]textfile.Chunk{}
		}
	}
	context.AfterFunc(ctx, func() {
		for i := range loaders {
			l := &loaders[i]
			l.mutex.Lock()
			l.dropStash()
			l.stop(ctx.Err())
			l.mutex.Unlock()
		}
	})
	return loaders
}

// passOver says, before any part is asked for, that those from first up to end will not be.
func (l *loader) passOver(first, end int) {
	for part := first; part < end && l.Decoded; part++ {
		l.given[part] = true
	}
}

func (l *loader) load(ctx context.Context, index int) (textfile.Chunk, error) {
	get := l.read
	if l.Decoded {
		get = l.decode
	}
	text, err := get(ctx, index)
	text.Notes = l.stash.Take(l.stashKey(), notesOn(index))
	return text, err
}

func (l *loader) read(ctx context.Context, index int) (textfile.Chunk, error) {
	handle, err := l.Open(ctx)
	if err != nil {
		return textfile.Chunk{}, err
	}
	defer handle.Close()
	part := l.Parts[index]
	return part.Read(handle.Stretch(part.Offset, int64(part.Size)))
}

// decode returns a part from the stash, or else decodes the file up to it. Workers ask for the parts nearly in order, and
// each parses its own while the next decodes.
func (l *loader) decode(ctx context.Context, index int) (textfile.Chunk, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if index >= l.next {
		if text := l.stash.Take(l.stashKey(), textOf(index)); text != nil {
			l.given[index] = true
			return textfile.Chunk{Data: text, Line: l.Parts[index].Line}, nil
		}
	}
	for l.next <= index && l.err == nil {
		if err := l.advance(ctx); err != nil {
			l.stop(err)
		} else if l.next == len(l.Parts) {
			l.stop(io.ErrUnexpectedEOF)
		}
	}
	text, ok := l.early[index]
	if !ok {
		return text, l.err
	}
	delete(l.early, index)
	return text, nil
}

// advance decodes the next part.
func (l *loader) advance(ctx context.Context) (err error) {
	if l.replay == nil {
		if l.handle, err = l.Open(ctx); err != nil {
			return err
		}
		if l.replay, err = textfile.NewReplay(whole(l.handle, l.Size), l.Encoding); err != nil {
			return err
		}
	}
	if !l.given[l.next] {
		text, err := l.replay.Read(l.Parts[l.next])
		if err != nil {
			return err
		}
		l.early[l.next] = text
	}
	l.next++
	return nil
}

// stop closes the file, so that asking for any further part is an error.
func (l *loader) stop(cause error) {
	if l.handle != nil {
		l.handle.Close()
	}
	l.handle = nil
	l.replay = nil
	l.err = cause
}

func whole(handle source.Handle, size int64) io.Reader {
	return io.NewSectionReader(handle.Stretch(0, size), 0, size)
}
