package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/reprise-flow/reprise/internal/s3"
)

// hashPrefix starts the Hash of an object of some size. Its ETag follows. This is part of the key format.
func hashPrefix(size int64) string { return fmt.Sprintf("s3:%d:", size) }

func (f File) etag() string { return strings.TrimPrefix(f.Hash, hashPrefix(f.Size)) }

func fingerprintObject(ctx context.Context, url, name string) (File, error) {
	object, err := s3.At(url)
	if err != nil {
		return File{}, cannotRead(name, err)
	}
	info, err := object.Stat(ctx)
	if err != nil {
		return File{}, cannotRead(name, err)
	}
	if info.ETag == "" {
		return File{}, fmt.Errorf("the server gives no ETag for %s, so it cannot be fingerprinted", name)
	}
	return File{Path: url, Name: name, Size: info.Size, Hash: hashPrefix(info.Size) + info.ETag}, nil
}

func (f File) verifyObject(ctx context.Context) error {
	now, err := fingerprintObject(ctx, f.Path, f.Name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && now.Hash != f.Hash {
		return f.changed()
	}
	return err
}

func cannotRead(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, withoutPath(err))
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
