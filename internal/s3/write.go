package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
)

// contentMD5 lets the server check a body, which is cheaper than signing it in chunks.
func contentMD5(content []byte) string {
	sum := md5.Sum(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (o Object) put(ctx context.Context, content []byte, options minio.PutObjectOptions) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	options.DisableContentSha256 = true
	_, err := o.client.PutObject(ctx, o.Bucket, o.Key, bytes.NewReader(content), int64(len(content)), contentMD5(content), "", options)
	return err
}

// Put writes the object with one request.
func (o Object) Put(ctx context.Context, content []byte) error {
	return o.fail("write", o.put(ctx, content, minio.PutObjectOptions{}))
}

// PutIfAbsent writes the object unless there is one. On a server without conditional writes it is Put.
func (o Object) PutIfAbsent(ctx context.Context, content []byte) error {
	var options minio.PutObjectOptions
	options.SetMatchETagExcept("*")
	for attempt := 1; ; attempt++ {
		err := o.put(ctx, content, options)
		switch status := minio.ToErrorResponse(err).StatusCode; {
		case status == http.StatusPreconditionFailed:
			return nil
		case status == http.StatusNotImplemented:
			return o.Put(ctx, content)
		case status != http.StatusConflict || attempt == attempts:
			return o.fail("write", err)
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Millisecond) // Another conditional write is under way.
	}
}

// Delete removes the object, if there is one.
func (o Object) Delete(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := o.client.RemoveObject(ctx, o.Bucket, o.Key, minio.RemoveObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil
	}
	return o.fail("delete", err)
}
