package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"net/http"

	"github.com/minio/minio-go/v7"
)

// partSum is the size and the MD5 of an object, or of one part of an upload.
type partSum struct {
	size int64
	md5  [md5.Size]byte
}

func sumOf(content []byte) partSum { return partSum{int64(len(content)), md5.Sum(content)} }

// header returns the Content-MD5 header, with which the server checks a body. That is cheaper than signing the body
// in chunks.
func (s partSum) header() string { return base64.StdEncoding.EncodeToString(s.md5[:]) }

func (o Object) put(ctx context.Context, content []byte, options minio.PutObjectOptions) error {
	options.DisableContentSha256 = true
	sum := sumOf(content).header()
	return o.send(ctx, func(ctx context.Context, client *minio.Core) error {
		_, err := client.PutObject(ctx, o.Bucket, o.Key, bytes.NewReader(content), int64(len(content)), sum, "", options)
		return err
	})
}

// Put writes the object with one request.
func (o Object) Put(ctx context.Context, content []byte) error {
	return o.fail(writing, o.put(ctx, content, minio.PutObjectOptions{}))
}

// PutIfAbsent writes the object unless there is one. On a server without conditional writes it is Put.
func (o Object) PutIfAbsent(ctx context.Context, content []byte) error {
	var options minio.PutObjectOptions
	options.SetMatchETagExcept("*")
	err := o.put(ctx, content, options)
	switch answerIn(err).StatusCode {
	case http.StatusPreconditionFailed:
		return nil
	case http.StatusNotImplemented:
		return o.Put(ctx, content)
	}
	return o.fail(writing, err)
}

// Delete removes the object, if there is one.
func (o Object) Delete(ctx context.Context) error {
	err := o.send(ctx, func(ctx context.Context, client *minio.Core) error {
		return client.RemoveObject(ctx, o.Bucket, o.Key, minio.RemoveObjectOptions{})
	})
	if answerIn(err).Code == minio.NoSuchKey {
		return nil
	}
	return o.fail(deleting, err)
}
