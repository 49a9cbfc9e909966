package s3

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/minio/minio-go/v7"
)

// Unchanged reports whether the object already holds what has been written. It does not if it cannot be read, as with a
// key that may only write.
func (u *Upload) Unchanged(ctx context.Context) bool {
	if u.err != nil {
		return false
	}
	info, err := u.object.Stat(ctx)
	size := int64(len(u.pending))
	for _, part := range u.sums {
		size += part.size
	}
	if err != nil || info.Size != size {
		return false
	}
	parts := append(slices.Clip(u.sums), sumOf(u.pending))
	// An object that is encrypted, or was uploaded in other parts, has another ETag for the same content.
	return info.ETag == usualETag(parts) || u.object.holds(ctx, parts)
}

// usualETag returns the MD5 of an only part, or else that of the parts' MD5s with their count.
func usualETag(parts []partSum) string {
	if len(parts) == 1 {
		return fmt.Sprintf("%x", parts[0].md5)
	}
	var all []byte
	for _, part := range parts {
		all = append(all, part.md5[:]...)
	}
	return fmt.Sprintf("%x-%d", md5.Sum(all), len(parts))
}

// holds reports whether the object consists of some parts. It stops reading at the first that differs.
func (o Object) holds(ctx context.Context, parts []partSum) (same bool) {
	err := o.get(ctx, minio.GetObjectOptions{}, func(body io.Reader, _ minio.ObjectInfo) error {
		for _, part := range parts {
			sum := md5.New()
			if _, err := io.CopyN(sum, body, part.size); err != nil || [md5.Size]byte(sum.Sum(nil)) != part.md5 {
				return err
			}
		}
		_, err := io.CopyN(io.Discard, body, 1)
		same = errors.Is(err, io.EOF)
		return nil
	})
	return same && err == nil
}
