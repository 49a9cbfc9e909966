package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

// objectPrefix starts an object's version, and never a hash of content.
const objectPrefix = "s3"

// statObject returns an object's size, and its version: a text that changes with its content. The version is
// s3:SIZE:ETAG if that stands for the same content everywhere, and else s3-OBJECT:SIZE:ETAG. It is part of the key format.
func statObject(ctx context.Context, url, name string) (size int64, version string, err error) {
	object, err := s3.At(url)
	if err != nil {
		return 0, "", cannotRead(name, err)
	}
	info, err := object.Stat(ctx)
	if err != nil {
		return 0, "", cannotRead(name, err)
	}
	return sizeAndVersion(url, name, info)
}

func sizeAndVersion(url, name string, info s3.Info) (size int64, version string, err error) {
	if info.ETag == "" {
		return 0, "", fmt.Errorf("the server gives no ETag for %s, so it cannot be fingerprinted", name)
	}
	return info.Size, versionOf(url, info), nil
}

func versionOf(url string, info s3.Info) string {
	scope := objectPrefix
	if !info.Universal {
		scope += fmt.Sprintf("-%x", xxh3.HashString128(fmt.Sprint(info.Modified.Unix(), " ", url)).Bytes())
	}
	return fmt.Sprintf("%s:%d:%s", scope, info.Size, info.ETag)
}

// readInRanges reports whether an object's Hash is its version. Otherwise it is downloaded whole, and hashed as a file is.
func (f File) readInRanges() bool { return strings.HasPrefix(f.Hash, objectPrefix) }

func (f File) etag() string {
	_, sizeAndETag, _ := strings.Cut(f.Hash, ":")
	_, etag, _ := strings.Cut(sizeAndETag, ":")
	return etag
}

// lookAtObject takes what a listing said of an object, which may be nothing.
func lookAtObject(url, name string, listed objectFacts) look {
	l := look{File: File{Path: url, Name: name, Size: listed.Size}, listed: listed}
	if listed.ETag != "" && !listed.asked {
		l.mark = fmt.Sprintf("%d %s ", listed.Written.UnixNano(), versionOf(url, listed.Info))
	}
	return l
}

// askServer asks for an object's version, unless the search has. A listing does not tell how an object is served, so it stands for the answer only
// once the two have agreed.
func (l *look) askServer(ctx context.Context, memory Memory) (err error) {
	if l.listed.asked {
		l.Size, l.Hash, err = sizeAndVersion(l.Path, l.Name, l.listed.Info)
	} else {
		l.Size, l.Hash, err = statObject(ctx, l.Path, l.Name)
	}
	if err != nil {
		return err
	}
	if l.Size == s3.UnknownSize {
		l.File, err = fingerprintDownload(ctx, File{Path: l.Path, Name: l.Name, version: l.Hash}, memory)
		return err
	}
	l.lasts = !l.listed.asked && l.Hash == versionOf(l.Path, l.listed.Info)
	return nil
}

func (f File) verifyObject(ctx context.Context) error {
	want := f.version
	if f.readInRanges() {
		want = f.Hash
	}
	if want == "" {
		return nil // Open has compared the download with the hash.
	}
	_, version, err := statObject(ctx, f.Path, f.Name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && version != want {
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
