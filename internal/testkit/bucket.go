package testkit

import (
	"crypto/md5"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Bucket stands in for s3://bucket, as far as listing and reading go. Its keys must need no escaping.
type Bucket struct {
	mutex    sync.Mutex
	objects  map[string]string
	requests []string
}

// NewBucket points the rest of a test at an empty bucket.
func NewBucket(t testing.TB) *Bucket {
	b := &Bucket{objects: map[string]string{}}
	StandInS3(t, b.serve)
	return b
}

// Put writes an object.
func (b *Bucket) Put(key, content string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.objects[key] = content
}

// TakeRequests returns those since it was last called, such as "GET a.csv".
func (b *Bucket) TakeRequests() (requests []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	requests, b.requests = b.requests, nil
	return requests
}

func (b *Bucket) serve(w http.ResponseWriter, r *http.Request) {
	b.mutex.Lock()
	key := strings.TrimPrefix(r.URL.Path, "/bucket/")
	b.requests = append(b.requests, r.Method+" "+key)
	objects := maps.Clone(b.objects)
	b.mutex.Unlock()
	if content, ok := objects[key]; ok {
		w.Header().Set("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT")
		ServeObject(w, r, content)
		return
	}
	if key != "" {
		RefuseS3(w, http.StatusNotFound, "NoSuchKey")
		return
	}
	fmt.Fprint(w, "<ListBucketResult>")
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		if strings.HasPrefix(key, r.URL.Query().Get("prefix")) {
			fmt.Fprintf(w, `<Contents><Key>%s</Key><Size>%d</Size><ETag>"%x"</ETag><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>`,
				key, len(objects[key]), md5.Sum([]byte(objects[key])))
		}
	}
	fmt.Fprint(w, "</ListBucketResult>")
}
