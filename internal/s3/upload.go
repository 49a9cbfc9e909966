package s3

import (
	"bytes"
	"context"
	"io/fs"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// partSize is how much an Upload holds at first.
	partSize = 8 << 20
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
	// err is the first failure, or fs.ErrClosed after the end.
	err error
}

// Upload starts to write the object. Content of up to one part takes a single request.
func (o Object) Upload() *Upload { return &Upload{object: o} }

// nextSize doubles with each thousand parts from the 5,000th, since an object may have only 10,000.
func (u *Upload) nextSize() int { return partSize << max(0, len(u.parts)/1000-4) }

func (u *Upload) Write(data []byte) (n int, err error) {
	for u.err == nil && n < len(data) {
		if room := min(u.nextSize()-len(u.pending), len(data)-n); room > 0 {
			u.pending, n = append(u.pending, data[n:n+room]...), n+room
		} else {
			u.err = u.object.fail("write", u.sendPart())
		}
	}
	return n, u.err
}

func (u *Upload) sendPart() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	o := u.object
	if u.id == "" {
		if u.id, err = o.client.NewMultipartUpload(ctx, o.Bucket, o.Key, minio.PutObjectOptions{}); err != nil {
			return err
		}
	}
	number := len(u.parts) + 1
	part, err := o.client.PutObjectPart(ctx, o.Bucket, o.Key, u.id, number, bytes.NewReader(u.pending), int64(len(u.pending)),
		minio.PutObjectPartOptions{Md5Base64: contentMD5(u.pending), DisableContentSha256: true})
	if err == nil {
		u.parts, u.pending = append(u.parts, minio.CompletePart{PartNumber: number, ETag: part.ETag}), u.pending[:0]
	}
	return err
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
		return o.fail("write", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	_, err := o.client.CompleteMultipartUpload(ctx, o.Bucket, o.Key, u.id, u.parts, minio.PutObjectOptions{})
	if err == nil {
		u.id = ""
	}
	return o.fail("write", err)
}

// Abort frees the parts sent so far, if the server can be reached. After Commit it does nothing.
func (u *Upload) Abort() {
	if o := u.object; u.id != "" {
		ctx, cancel := context.WithTimeout(context.Background(), abortTimeout)
		defer cancel()
		_ = o.client.AbortMultipartUpload(ctx, o.Bucket, o.Key, u.id)
	}
	u.id, u.pending, u.err = "", nil, fs.ErrClosed
}

// AbortUploads frees the parts that killed processes left under a prefix, as far as the server allows.
func (o Object) AbortUploads(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, abortTimeout)
	defer cancel()
	const most = 1000
	found, _ := o.client.ListMultipartUploads(ctx, o.Bucket, o.Key, "", "", "", most)
	for _, upload := range found.Uploads {
		_ = o.client.AbortMultipartUpload(ctx, o.Bucket, upload.Key, upload.UploadID)
	}
}
