package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/minio/minio-go/v7"
)

// Info is what identifies an object's content.
type Info struct {
	Size int64
	ETag string
}

// Stat describes the object without reading it.
func (o Object) Stat(ctx context.Context) (Info, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	info, err := o.client.StatObject(ctx, o.Bucket, o.Key, minio.StatObjectOptions{})
	if status := minio.ToErrorResponse(err).StatusCode; status >= 400 && status < 500 {
		// The answer to HEAD has no body to tell a missing key from a missing bucket. That to GET has.
		var body io.ReadCloser
		if body, info, _, err = o.client.GetObject(ctx, o.Bucket, o.Key, minio.GetObjectOptions{}); err == nil {
			_ = body.Close()
		}
		if err == nil && info.ETag == "" { // SeaweedFS answers so for a prefix.
			err = minio.ErrorResponse{Code: minio.NoSuchKey}
		}
	}
	return Info{info.Size, info.ETag}, o.fail("stat", err)
}

// errBody marks a failure in the body of an answer, which the library does not retry.
var errBody = errors.New("the transfer broke off")

// get sends a GET, and again if consume fails with errBody.
func (o Object) get(ctx context.Context, options minio.GetObjectOptions, consume func(io.Reader, minio.ObjectInfo, http.Header) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		body, info, header, err := o.client.GetObject(ctx, o.Bucket, o.Key, options)
		if err != nil {
			return err
		}
		err = consume(body, info, header)
		if _ = body.Close(); !errors.Is(err, errBody) || attempt == attempts {
			return err
		}
	}
}

// ReadAll returns the whole of a small object.
func (o Object) ReadAll(ctx context.Context) (content []byte, err error) {
	err = o.get(ctx, minio.GetObjectOptions{}, func(body io.Reader, _ minio.ObjectInfo, _ http.Header) (err error) {
		if content, err = io.ReadAll(body); err != nil {
			return fmt.Errorf("%w: %w", errBody, err)
		}
		return nil
	})
	return content, o.fail("read", err)
}

// ReadRange fills into from an offset with one request. The range lies within want.Size. If the object has another
// size, or another ETag unless that is "", the error wraps ErrResized or ErrReplaced.
func (o Object) ReadRange(ctx context.Context, into []byte, offset int64, want Info) error {
	if len(into) == 0 {
		return nil
	}
	var options minio.GetObjectOptions
	err := options.SetRange(offset, offset+int64(len(into))-1)
	if err == nil && want.ETag != "" {
		err = options.SetMatchETag(want.ETag)
	}
	if err != nil {
		return o.fail("read", err)
	}
	return o.fail("read", o.get(ctx, options, func(body io.Reader, info minio.ObjectInfo, header http.Header) error {
		var first, last int64
		if served := header.Get("Content-Range"); served != "" {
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
	}))
}

// List returns the keys that begin with the object's key, in no set order. Unless deep, keys with a further slash
// are cut off after it, and given once.
func (o Object) List(ctx context.Context, deep bool) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var keys []string
	for entry := range o.client.ListObjectsIter(ctx, o.Bucket, minio.ListObjectsOptions{Prefix: o.Key, Recursive: deep}) {
		if entry.Err != nil {
			return nil, o.fail("list", entry.Err)
		}
		keys = append(keys, entry.Key)
	}
	// The library ends a listing silently when the context does.
	return keys, o.fail("list", ctx.Err())
}
