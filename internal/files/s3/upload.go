package s3

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// partSize is the size of an upload's first parts. One part is held in memory at a time.
	partSize = 8 << 20
	// equalPartSize is for R2, which takes only parts of one size.
	equalPartSize = 32 << 20
	// maxParts is the most parts that an object may have.
	maxParts = 10_000
	// abortTimeout is short, because whoever gives up an upload may do so for want of a server.
	abortTimeout = 10 * time.Second
)

// Upload streams an object, which appears whole on Commit or not at all. It must be committed or aborted.
type Upload struct {
	object  Object
	pending []byte
	// id is "" until the content outgrows one part, and after the end.
	id    string
	parts []minio.CompletePart
	// sums has an element for each of parts.
	sums []partSum
	// equal says that all parts but the last must have one size.
	equal bool
	// err is the first failure, or fs.ErrClosed after the end.
	err error
}

// Upload starts to write the object. Content of up to one part takes a single request.
func (o Object) Upload() *Upload { return &Upload{object: o} }

// nextSize returns the size of the next part. An object may have only maxParts, so the size doubles with each thousand
// parts from the 5,000th, where the server allows unequal parts.
func (u *Upload) nextSize() int {
	if u.equal {
		return equalPartSize
	}
	return partSize << max(0, len(u.parts)/1000-4)
}

func (u *Upload) Write(data []byte) (n int, err error) {
	for u.err == nil && n < len(data) {
		switch room := min(u.nextSize()-len(u.pending), len(data)-n); {
		case room > 0:
			u.pending = append(u.pending, data[n:n+room]...)
			n += room
		case u.id == "":
			u.err = u.object.fail(writing, u.begin())
		default:
			u.err = u.object.fail(writing, u.sendPart())
		}
	}
	return n, u.err
}

// begin starts a multipart upload.
func (u *Upload) begin() error {
	o := u.object
	err := o.send(context.Background(), func(ctx context.Context, client *minio.Core) (err error) {
		u.id, err = client.NewMultipartUpload(ctx, o.Bucket, o.Key, minio.PutObjectOptions{})
		return err
	})
	u.equal = o.server.transport.cloudflare.Load()
	return err
}

func (u *Upload) sendPart() error {
	o := u.object
	number := len(u.parts) + 1
	if number > maxParts {
		return fmt.Errorf("it is larger than the %d parts that an object may have; write it as several files", maxParts)
	}
	sum := sumOf(u.pending)
	options := minio.PutObjectPartOptions{Md5Base64: sum.header(), DisableContentSha256: true}
	return o.send(context.Background(), func(ctx context.Context, client *minio.Core) error {
		part, err := client.PutObjectPart(ctx, o.Bucket, o.Key, u.id, number, bytes.NewReader(u.pending), int64(len(u.pending)), options)
		if err == nil {
			u.parts = append(u.parts, minio.CompletePart{PartNumber: number, ETag: part.ETag})
			u.sums = append(u.sums, sum)
			u.pending = u.pending[:0]
		}
		return err
	})
}

// Commit makes the object appear. If it fails, it aborts the upload.
func (u *Upload) Commit() error {
	defer u.Abort()
	if u.err != nil {
		return u.err
	}
	o := u.object
	if u.id == "" {
		return o.Put(context.Background(), u.pending)
	}
	if err := u.sendPart(); err != nil {
		return o.fail(writing, err)
	}
	err := o.send(context.Background(), func(ctx context.Context, client *minio.Core) error {
		_, err := client.CompleteMultipartUpload(ctx, o.Bucket, o.Key, u.id, u.parts, minio.PutObjectOptions{})
		return err
	})
	if err == nil {
		u.id = ""
	}
	return o.fail(writing, err)
}

// Abort frees the parts sent so far, if the server can be reached. After Commit it does nothing.
func (u *Upload) Abort() {
	if u.id != "" {
		ctx, cancel := context.WithTimeout(context.Background(), abortTimeout)
		defer cancel()
		u.object.abort(ctx, u.id)
	}
	u.id = ""
	u.pending = nil
	u.err = fs.ErrClosed
}

func (o Object) abort(ctx context.Context, id string) {
	_ = o.send(ctx, func(ctx context.Context, client *minio.Core) error {
		return client.AbortMultipartUpload(ctx, o.Bucket, o.Key, id)
	})
}

// AbortUploads frees the parts that killed processes left under a prefix, as far as the server allows.
func (o Object) AbortUploads(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, abortTimeout)
	defer cancel()
	const most = 1000
	var found minio.ListMultipartUploadsResult
	_ = o.send(ctx, func(ctx context.Context, client *minio.Core) (err error) {
		found, err = client.ListMultipartUploads(ctx, o.Bucket, o.Key, "", "", "", most)
		return err
	})
	for _, upload := range found.Uploads {
		o.WithKey(upload.Key).abort(ctx, upload.UploadID)
	}
}
