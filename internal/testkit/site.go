package testkit

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// Site is a web server on loopback that serves files with strong ETags.
type Site struct {
	URL string

	mutex               sync.Mutex
	files               map[string]string
	requests, downloads int
}

// NewSite starts a site without files, which ends with the test.
func NewSite(t testing.TB) *Site {
	s := &Site{files: map[string]string{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Put sets the content at a path such as /a.csv.
func (s *Site) Put(path, content string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.files[path] = content
}

// Take returns how many requests have come since it was last called, and how many of those were sent a file.
func (s *Site) Take() (requests, downloads int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests, downloads = s.requests, s.downloads
	s.requests, s.downloads = 0, 0
	return requests, downloads
}

// ServeHTTP implements http.Handler.
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	content, ok := s.files[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content)))
	if r.Header.Get("If-None-Match") != etag {
		s.downloads++
	}
	w.Header().Set("ETag", etag)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}
