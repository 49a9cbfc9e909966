package textreader

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/ops"
)

// filesAtOnce is how many files are examined at a time. Each large one has several goroutines of its own.
const filesAtOnce = 4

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
	surveys = make([]S, len(path.List))
	texts = make([]Text, len(surveys))
	failures := make([]error, len(surveys))
	known := make([]bool, len(surveys))
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for i, f := range path.List {
		texts[i] = Text{File: f, stash: b.Stash, key: fmt.Sprintf("%s survey %d %s %s", format, version, f.Hash, settings)}
		surveys[i], known[i] = recall[S](b, texts[i].key)
		if known[i] {
			continue
		}
		group.Go(func() error {
			surveys[i], failures[i] = examineFile(b.Context, &texts[i], options, examine)
			return failures[i]
		})
	}
	ok = group.Wait() == nil
	if err := b.Context.Err(); err != nil {
		b.Report(path.Line, err)
		return nil, nil, false
	}
	for i, survey := range surveys {
		if failures[i] != nil {
			b.Check(path.Line, failures[i])
			continue
		}
		texts[i].Division = survey.Divided()
		if !known[i] {
			source.RememberJSON(b.Context, b.Memory, texts[i].key, survey)
		}
	}
	return surveys, texts, ok
}

// recall returns a remembered survey. One that is not sound is a miss.
func recall[S Survey](b *ops.Binder, key string) (S, bool) {
	var none S
	survey, ok := source.RecallJSON[S](b.Context, b.Memory, key)
	return survey, ok && survey != none && survey.Sound()
}

// examineFile passes a whole file to examine, unless the context ends first. What it decodes goes to the stash.
func examineFile[S, O any](ctx context.Context, t *Text, options O, examine func(textfile.Source, O) (S, error)) (none S, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	keep := func(part int, text []byte) { t.stash.Put(t.key, part, text) }
	return source.Inspect(ctx, t.File, source.AtLine, func(handle source.Handle) (S, error) {
		return examine(textfile.Source{Reader: cancellable{ctx, whole(handle, t.Size)}, Keep: keep}, options)
	})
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
