package csvfile

import (
	"io"

	"github.com/reprise-flow/reprise/internal/s3"
)

// output is text on its way to a path, where it appears whole on commit or not at all.
type output interface {
	io.Writer
	commit() error
	// discard does nothing after a commit.
	discard()
}

// checkTarget finds what can be known before the run. It asks no server.
func checkTarget(path string) error {
	if !s3.IsURL(path) {
		_, _, err := inspectTarget(path)
		return err
	}
	object, err := s3.At(path)
	if err == nil && object.IsFolder() {
		return errFolder
	}
	return err
}

func newOutput(path string) (output, error) {
	if s3.IsURL(path) {
		object, err := s3.At(path)
		if err != nil {
			return nil, err
		}
		return upload{object.Upload()}, nil
	}
	d, err := newDraft(path)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// upload is the output to an S3 object.
type upload struct{ *s3.Upload }

func (u upload) commit() error { return u.Commit() }

func (u upload) discard() { u.Abort() }
