package csvfile

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/csv"
	"github.com/reprise-flow/reprise/internal/source"
	"github.com/reprise-flow/reprise/operator"
)

// filesAtOnce is how many files are examined at a time. Each large one has several goroutines of its own.
const filesAtOnce = 4

// file is an input with its survey.
type file struct {
	source.File
	survey *csv.Survey
}

// surveyFiles recalls or examines every file, and reports those that cannot be read.
func surveyFiles(b *operator.Binder, path operator.Files, o *csv.Options) (files []file, ok bool) {
	settings, err := json.Marshal(o)
	if err != nil {
		b.Report(path.Line, err)
		return nil, false
	}
	key := func(f file) string { return fmt.Sprintf("csv survey %d %s %s", csv.SurveyVersion, f.Hash, settings) }

	files = make([]file, len(path.List))
	failures, fresh := make([]error, len(files)), make([]bool, len(files))
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for i := range files {
		f := &files[i]
		f.File = path.List[i]
		if fresh[i] = !f.recall(b, key(*f)); fresh[i] {
			group.Go(func() error {
				failures[i] = f.examine(b.Context, o)
				return failures[i]
			})
		}
	}
	ok = group.Wait() == nil
	if err := b.Context.Err(); err != nil {
		b.Report(path.Line, err)
		return nil, false
	}
	for i, f := range files {
		if b.Check(path.Line, failures[i]); !fresh[i] || failures[i] != nil {
			continue
		}
		if value, err := json.Marshal(f.survey); err == nil {
			b.Memory.Remember(b.Context, key(f), value)
		}
	}
	return files, ok
}

// recall takes a damaged entry for a miss.
func (f *file) recall(b *operator.Binder, key string) bool {
	value, ok := b.Memory.Recall(b.Context, key)
	return ok && json.Unmarshal(value, &f.survey) == nil && f.survey != nil &&
		len(f.survey.Header) == f.survey.Width && len(f.survey.Profiles) == f.survey.Width
}

func (f *file) examine(ctx context.Context, o *csv.Options) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	opened, err := f.Open(ctx)
	if err != nil {
		return f.blame(ctx, err)
	}
	defer opened.Close()
	if f.survey, err = csv.Examine(ctx, io.NewSectionReader(opened.Stretch(0, f.Size), 0, f.Size), o); err != nil {
		return f.blame(ctx, err)
	}
	return f.Verify(ctx)
}

// blame names the file in an error, unless the file has changed, which is then the true cause.
func (f *file) blame(ctx context.Context, err error) error {
	if changed := f.Verify(ctx); changed != nil {
		return changed
	}
	return fmt.Errorf("%s, %w", f.Name, err)
}
