package textreader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
)

// Survey is a pointer to what one pass over a file found. It is remembered between runs as JSON.
type Survey interface {
	comparable
	// Sound reports whether a recalled survey is consistent, so that reading by it is safe.
	Sound() bool
	Divided() textfile.Division
}

// Surveys recalls or examines every file, and reports those that cannot be read. A survey depends on nothing but the
// file's content, the options, and the format with its version.
func Surveys[S Survey, O any](b *ops.Binder, path ops.Files, format string, version int, options O,
	examine func(textfile.Source, O) (S, error),
) (surveys []S, texts []Text, ok bool) {
	settings, err := json.Marshal(options)
	if err != nil {
		b.Report(path.Line, err)
		return nil, nil, false
	}
	keys := make([]string, len(path.List))
	for i, f := range path.List {
		keys[i] = fmt.Sprintf("%s survey %d %s %s", format, version, f.Hash, settings)
	}
	surveys = make([]S, len(keys))
	texts = make([]Text, len(keys))
	failures := make([]error, len(keys))
	source.Each(b.Context, b.Memory, keys, func(i int, memory source.Memory) bool {
		texts[i] = Text{File: path.List[i], stash: b.Stash, key: keys[i]}
		surveys[i], failures[i] = survey(b.Context, memory, &texts[i], options, examine)
		if failures[i] == nil {
			texts[i].Division = surveys[i].Divided()
		}
		return true
	})
	if err = b.Context.Err(); err == nil {
		err = errors.Join(failures...)
	}
	b.Check(path.Line, err)
	return surveys, texts, err == nil
}

// survey returns a remembered survey, if that is sound. Otherwise it passes the whole file to examine, and what that
// offers to keep goes to the stash.
func survey[S Survey, O any](ctx context.Context, memory source.Memory, t *Text, options O, examine func(textfile.Source, O) (S, error)) (S, error) {
	var none S
	if known, ok := source.RecallJSON[S](ctx, memory, t.key); ok && known != none && known.Sound() {
		return known, nil
	}
	var keep textfile.Keep
	if t.stash != nil {
		keep = t.keep
	}
	found, err := source.Inspect(ctx, t.File, source.AtLine, func(handle source.Handle) (S, error) {
		return examine(textfile.Source{Reader: cancellable{ctx, whole(handle, t.Size)}, Keep: keep}, options)
	})
	if err == nil {
		source.RememberJSON(ctx, memory, t.key, found)
	}
	return found, err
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
