package atomicfile

import (
	"context"
	"io"
	"io/fs"

	"github.com/reprise-flow/reprise/internal/files/disk"
	"github.com/reprise-flow/reprise/internal/files/s3"
)

// Draft is a file on its way to a path, where it appears whole on commit or not at all.
type Draft interface {
	io.Writer
	// Unchanged reports whether the path already holds what has been written, and so needs no commit.
	Unchanged(ctx context.Context) bool
	Commit() error
	// Discard does nothing after a commit.
	Discard()
}

// Check reports why a path could not be written, as far as that is known before the run. It asks no server.
func Check(path string) error {
	if !s3.IsURL(path) {
		_, _, err := inspectTarget(path)
		return err
	}
	object, err := s3.At(path)
	if err == nil && object.IsFolder() {
		return ErrFolder
	}
	return err
}

// New begins a draft for a path or an s3:// address. The relief makes room if a local disk is full, and the
// context ends any wait for a busy server.
func New(ctx context.Context, path string, relief disk.Relief) (Draft, error) {
	if s3.IsURL(path) {
		object, err := s3.At(path)
		if err != nil {
			return nil, err
		}
		return upload{object.RetryUntil(ctx).Upload()}, nil
	}
	return NewFile(path, 0o666, relief)
}

// NewFile begins a draft for a local path. The file gets the permissions of one that it replaces, or else those given,
// less the umask.
func NewFile(path string, mode fs.FileMode, relief disk.Relief) (Draft, error) {
	var d *file
	err := relief.Retry(path, func() (err error) {
		d, err = newFile(path, mode)
		return err
	})
	if err != nil {
		return nil, err
	}
	d.relief = relief
	return d, nil
}

// upload is the draft of an S3 object.
type upload struct{ *s3.Upload }

func (u upload) Discard() { u.Abort() }
