package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// get sends a GET, and again if consume fails with errBody.
func (o Object) get(ctx context.Context, options minio.GetObjectOptions, consume func(io.Reader, minio.ObjectInfo) error) error {
	return o.fail(reading, o.send(ctx, func(ctx context.Context, client *minio.Core) error {
		body, info, _, err := client.GetObject(ctx, o.Bucket, o.Key, options)
		if err != nil {
			return err
		}
		defer body.Close()
		return consume(body, info)
	}))
}

// ReadAll returns the whole of a small object.
func (o Object) ReadAll(ctx context.Context) (content []byte, err error) {
	err = o.get(ctx, minio.GetObjectOptions{}, func(body io.Reader, _ minio.ObjectInfo) (err error) {
		if content, err = io.ReadAll(body); err != nil {
			return fmt.Errorf("%w: %w", errBody, err)
		}
		return nil
	})
	return content, err
}

// Download replaces a file's content with the whole object as it is served, and returns its size.
func (o Object) Download(ctx context.Context, into *os.File) (size int64, err error) {
	err = o.get(ctx, minio.GetObjectOptions{}, func(body io.Reader, _ minio.ObjectInfo) (err error) {
		if err := into.Truncate(0); err != nil {
			return err
		}
		size, err = io.Copy(io.NewOffsetWriter(into, 0), body)
		if _, local := errors.AsType[*os.PathError](err); err == nil || local {
			return err
		}
		return fmt.Errorf("%w: %w", errBody, err)
	})
	return size, err
}

// ReadRange fills into from an offset with one request. The range lies within want.Size. If the object has another
// size, or another ETag unless that is "", the error wraps ErrResized or ErrReplaced.
func (o Object) ReadRange(ctx context.Context, into []byte, offset int64, want Info) error {
	if len(into) == 0 {
		return nil
	}
	var options minio.GetObjectOptions
	err := options.SetRange(offset, offset+int64(len(into))-1)
	if weak := strings.HasPrefix(want.ETag, "W/"); err == nil && want.ETag != "" && !weak { // A weak ETag never passes If-Match.
		err = options.SetMatchETag(want.ETag)
	}
	if err != nil {
		return o.fail(reading, err)
	}
	return o.get(ctx, options, func(body io.Reader, info minio.ObjectInfo) error {
		var first, last int64
		if served := info.Headers.Get("Content-Range"); served != "" {
			if _, err := fmt.Sscanf(served, "bytes %d-%d/%d", &first, &last, &info.Size); err != nil {
				return fmt.Errorf("the server gave the range %q", served)
			}
		}
		switch {
		case want.ETag != "" && info.ETag != want.ETag: // from a server that ignores If-Match
			return ErrReplaced
		case info.Size >= 0 && info.Size != want.Size:
			return ErrResized
		case first != offset:
			return errors.New("the server does not serve ranges")
		}
		if _, err := io.ReadFull(body, into); err != nil {
			return fmt.Errorf("%w: %w", errBody, err)
		}
		return nil
	})
}

// HasKeys reports whether any key begins with the object's key.
func (o Object) HasKeys(ctx context.Context) (found bool, err error) {
	err = o.send(ctx, func(ctx context.Context, client *minio.Core) error {
		for entry := range client.ListObjectsIter(ctx, o.Bucket, minio.ListObjectsOptions{Prefix: o.Key, MaxKeys: 1}) {
			found = entry.Err == nil
			return entry.Err
		}
		return ctx.Err()
	})
	return found, o.fail(listing, err)
}

// List returns the keys that begin with the object's key, in no set order. Unless deep, keys with a further slash
// are cut off after it, and given once.
func (o Object) List(ctx context.Context, deep bool) ([]string, error) {
	entries, err := o.Entries(ctx, deep)
	var keys []string
	for _, entry := range entries {
		keys = append(keys, entry.Key)
	}
	return keys, err
}

// Entry is what a listing says of a key. Its Info is that of Stat, unless the object is served in another form than it is stored.
type Entry struct {
	Key string
	Info
	Written time.Time
}

// Entries is List with all that the listing says.
func (o Object) Entries(ctx context.Context, deep bool) ([]Entry, error) {
	var entries []Entry
	err := o.send(ctx, func(ctx context.Context, client *minio.Core) error {
		options := minio.ListObjectsOptions{Prefix: o.Key, Recursive: deep}
		if deep && len(entries) > 0 {
			options.StartAfter = entries[len(entries)-1].Key // A long listing goes on where it failed.
		} else {
			entries = nil
		}
		for found := range client.ListObjectsIter(ctx, o.Bucket, options) {
			if found.Err != nil {
				return found.Err
			}
			entries = append(entries, Entry{Key: found.Key, Info: describe(o.server.endpoint, found), Written: found.LastModified})
		}
		return ctx.Err() // The library ends a listing silently when the context does.
	})
	if err != nil {
		return nil, o.fail(listing, err)
	}
	return entries, nil
}
