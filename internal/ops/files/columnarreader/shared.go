package columnarreader

import (
	"context"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
)

// footerWeight is the source.Question.Weight of an outline. It has a table's outlines shared out from 64 files on.
const footerWeight = 128 << 10

// Errands returns what a node needs to outline files of a format for another.
func Errands(format columnar.Format) []errand.Server {
	return []errand.Server{outliner(format).Errand()}
}

func outliner(format columnar.Format) source.Inspector[struct{}, columnar.Outline] {
	return source.Inspector[struct{}, columnar.Outline]{
		Name: format.Key,
		Answer: func(_ context.Context, f source.File, handle source.Handle, _ struct{}) (columnar.Outline, error) {
			parsed, err := parseFooter(format, handle, f.Size)
			if err != nil {
				return columnar.Outline{}, err
			}
			return parsed.Outline(), nil
		},
	}
}

// shareOutlines has all nodes outline some of a table's files, if those are many.
func shareOutlines(format columnar.Format, b *ops.Binder, path ops.Files, files []int) map[int]*columnar.Outline {
	if !source.WorthSharing(b.Others, footerWeight*int64(len(files))) {
		return nil
	}
	questions := make([]source.Question[struct{}], len(files))
	for n, i := range files {
		questions[n] = source.Question[struct{}]{File: path.List[i], Weight: footerWeight}
	}
	found := map[int]*columnar.Outline{}
	for n, outline := range outliner(format).Ask(b.Context, b.Others, questions) {
		found[files[n]] = outline
	}
	return found
}
