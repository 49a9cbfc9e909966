package s3

import (
	"context"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/reprise-flow/reprise/internal/lazy"
)

// UnknownSize is the Size of an object that is served only whole and without a length, as Google Cloud Storage serves
// one that is stored with Content-Encoding: gzip. Download reads such an object.
const UnknownSize = -1

// emptyMD5 is the usual ETag of an empty object.
const emptyMD5 = "d41d8cd98f00b204e9800998ecf8427e"

// Info is what tells the contents of one object apart.
type Info struct {
	Size int64
	ETag string
	// Modified is zero if the ETag looks like a digest. Any other may be a constant, or made of less than the content.
	Modified time.Time
	// Universal says that the ETag stands for the same content in any object. HTTP promises that only within one.
	Universal bool
}

// digestETag matches an MD5, or that of an upload's parts with their count.
var digestETag = lazy.Regexp(`^[0-9a-f]{32}(-\d+)?$`)

// IsDigest reports whether an ETag looks like a digest, and so changes with an object's content.
func IsDigest(etag string) bool {
	return digestETag().MatchString(etag) && !strings.HasPrefix(etag, strings.Repeat("0", 32))
}

// Stat describes the object without reading it.
func (o Object) Stat(ctx context.Context) (Info, error) {
	var found minio.ObjectInfo
	err := o.send(ctx, func(ctx context.Context, client *minio.Core) (err error) {
		found, err = client.StatObject(ctx, o.Bucket, o.Key, minio.StatObjectOptions{})
		if status := answerIn(err).StatusCode; status < 400 || status >= 500 || isBusy(err) {
			return err
		}
		// The answer to HEAD has no body to tell a missing key from a missing bucket. That to GET has.
		var body io.ReadCloser
		if body, found, _, err = client.GetObject(ctx, o.Bucket, o.Key, minio.GetObjectOptions{}); err != nil {
			return err
		}
		_ = body.Close()
		if found.ETag == "" { // SeaweedFS answers so for a prefix.
			return minio.ErrorResponse{Code: minio.NoSuchKey}
		}
		return nil
	})
	if err != nil {
		return Info{}, o.fail(reading, err)
	}
	return describe(o.server.endpoint, found), nil
}

func describe(endpoint *url.URL, found minio.ObjectInfo) Info {
	info := Info{Size: found.Size, ETag: found.ETag}
	if IsDigest(found.ETag) {
		info.Universal = hashesContent(endpoint)
	} else {
		info.Modified = found.LastModified
	}
	transcoded := found.Headers.Get("X-Goog-Stored-Content-Encoding") == "gzip" && found.ContentEncoding == ""
	// A proxy may give 0 as the length of an answer to HEAD that had none.
	if transcoded || found.Size == 0 && found.ETag != emptyMD5 {
		info.Size = UnknownSize
	}
	return info
}

// hashesContent reports whether an endpoint is that of a service whose ETags are known to be digests or random.
func hashesContent(endpoint *url.URL) bool {
	return s3utils.IsAmazonEndpoint(*endpoint) || s3utils.IsGoogleEndpoint(*endpoint) ||
		strings.HasSuffix(endpoint.Hostname(), ".r2.cloudflarestorage.com")
}
