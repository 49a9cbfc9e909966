package s3_test

import (
	"crypto/md5"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

const partBytes = 8 << 20

// isUnchanged uploads some content without committing it, and asks whether the object holds it already.
func isUnchanged(t *testing.T, url, content string) bool {
	t.Helper()
	upload := at(t, url).Upload()
	defer upload.Abort()
	_, err := io.WriteString(upload, content)
	must(t, err)
	return upload.Unchanged(t.Context())
}

func TestAnUploadIsComparedByETagAndElseByContent(t *testing.T) {
	long := strings.Repeat("x", partBytes) + "rest"
	first, second := md5.Sum([]byte(long[:partBytes])), md5.Sum([]byte(long[partBytes:]))
	ofParts := fmt.Sprintf(`"%x-2"`, md5.Sum(append(first[:], second[:]...)))
	for name, c := range map[string]struct {
		stored, etag, written string
		status                int
		unchanged, downloads  bool
	}{
		"the same":              {stored: "rows", written: "rows", unchanged: true},
		"empty":                 {unchanged: true},
		"another size":          {stored: "rows", written: "row"},
		"other bytes":           {stored: "rows", written: "cows", downloads: true},
		"encrypted":             {stored: "rows", etag: `"opaque"`, written: "rows", unchanged: true, downloads: true},
		"the same parts":        {stored: long, etag: ofParts, written: long, unchanged: true},
		"uploaded in one piece": {stored: long, written: long, unchanged: true, downloads: true},
		"another last part":     {stored: long, etag: ofParts, written: long[:partBytes] + "best", downloads: true},
		"absent":                {status: http.StatusNotFound},
		"not to be read":        {status: http.StatusForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			var downloaded atomic.Bool
			testkit.StandInS3(t, func(w http.ResponseWriter, r *http.Request) {
				switch query := r.URL.Query(); {
				case query.Has("uploads"):
					fmt.Fprint(w, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>")
				case query.Has("partNumber"):
					_, _ = io.Copy(io.Discard, r.Body)
				case r.Method == http.MethodDelete && query.Has("uploadId"):
					w.WriteHeader(http.StatusNoContent)
				case r.Method != http.MethodGet && r.Method != http.MethodHead:
					t.Errorf("the object was changed by %s %s", r.Method, r.URL)
				case c.status != 0:
					testkit.RefuseS3(w, c.status, "Refused")
				default:
					downloaded.CompareAndSwap(false, r.Method == http.MethodGet)
					w.Header().Set("ETag", c.etag)
					testkit.ServeObject(w, r, c.stored)
				}
			})
			if got := isUnchanged(t, "s3://bucket/out", c.written); got != c.unchanged || downloaded.Load() != c.downloads {
				t.Errorf("unchanged is %v, and downloaded %v", got, downloaded.Load())
			}
		})
	}
}

func TestAServerKnowsWhatWasUploaded(t *testing.T) {
	url := testkit.S3(t) + "/out"
	for _, content := range []string{"", "rows", strings.Repeat("x", partBytes+1)} {
		if isUnchanged(t, url, content) {
			t.Errorf("%d bytes are there before they are written", len(content))
		}
		upload := at(t, url).Upload()
		_, err := io.WriteString(upload, content)
		must(t, err)
		must(t, upload.Commit())
		if !isUnchanged(t, url, content) {
			t.Errorf("%d bytes are not there after they are written", len(content))
		}
	}
}
