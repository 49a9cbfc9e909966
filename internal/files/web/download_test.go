package web

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/weburl"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func download(t *testing.T, address string, known Version) (answer Answer, content string, err error) {
	t.Helper()
	u, err := weburl.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	answer, err = Download(t.Context(), u, known, file)
	written, _ := os.ReadFile(file.Name())
	return answer, string(written), err
}

// served is a file as a server has it. One with a place is reached by a redirect.
type served struct {
	etag     string
	modified time.Time
	place    string
}

func TestValidators(t *testing.T) {
	now := time.Now()
	old, older := now.Add(-time.Hour), now.Add(-2*time.Hour)
	nginx := func(modified time.Time) served {
		return served{etag: fmt.Sprintf(`"%x-1"`, modified.Unix()), modified: modified}
	}
	for name, c := range map[string]struct {
		first, second served
		spared        bool
	}{
		"no validators":            {},
		"strong ETag":              {served{etag: `"a"`, modified: now}, served{etag: `"a"`, modified: now}, true},
		"another ETag":             {served{etag: `"a"`, modified: old}, served{etag: `"b"`, modified: old}, false},
		"weak ETag":                {served{etag: `W/"a"`}, served{etag: `W/"a"`}, false},
		"weak ETag and old time":   {served{etag: `W/"a"`, modified: old}, served{etag: `W/"a"`, modified: old}, true},
		"another weak ETag":        {served{etag: `W/"a"`, modified: old}, served{etag: `W/"b"`, modified: old}, false},
		"old time":                 {served{modified: old}, served{modified: old}, true},
		"rolled back":              {served{modified: old}, served{modified: older}, false},
		"just written":             {served{modified: now}, served{modified: now}, false},
		"ETag of an old time":      {nginx(old), nginx(old), true},
		"ETag of a new time":       {nginx(now), nginx(now), false},
		"ETag of a fixed time":     {nginx(time.Unix(1, 0)), nginx(time.Unix(1, 0)), false},
		"redirected elsewhere":     {served{etag: `"a"`, place: "/v?id=1"}, served{etag: `"a"`, place: "/v?id=2"}, false},
		"old time elsewhere":       {served{modified: old, place: "/v1"}, served{modified: old, place: "/v2"}, false},
		"redirected, signed again": {served{etag: `"a"`, place: "/v?X-Amz-Date=1&sig=1"}, served{etag: `"a"`, place: "/v?X-Amz-Date=2&sig=2"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			var round atomic.Int32
			address := serve(t, func(w http.ResponseWriter, r *http.Request) {
				file := []served{c.first, c.second}[round.Load()]
				if file.place != "" && r.URL.Path == "/" {
					http.Redirect(w, r, file.place, http.StatusFound)
					return
				}
				if file.etag != "" {
					w.Header().Set("ETag", file.etag)
				}
				http.ServeContent(w, r, "", file.modified, strings.NewReader(fmt.Sprint(round.Load())))
			})
			first, content, err := download(t, address, Version{})
			if err != nil || content != "0" {
				t.Fatalf("got %q, %v", content, err)
			}
			round.Store(1)
			second, content, err := download(t, address, first.Version)
			if err != nil || second.Unchanged != c.spared || !c.spared && content != "1" {
				t.Errorf("got %+v, %q, %v", second, content, err)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	t.Setenv(timeoutVariable, "500ms")
	var rewritten atomic.Bool
	for want, handle := range map[string]http.HandlerFunc{
		"answered 404 Not Found": http.NotFound,
		"answered 204":           func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) },
		"answered 304":           func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) },
		"in a loop":              func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.RequestURI, http.StatusFound) },
		"sent nothing for 500ms": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"set REPRISE_HTTP_TIMEOUT": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "a\n1\n")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
		"broke off after 4 bytes": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "a\n1\n")
		},
		"broke off after 2000 bytes": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.Repeat("1\n", 1000))
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		},
		"a web page in place of data, after a redirect to http": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/login" {
				http.Redirect(w, r, "/login?next=hunter2", http.StatusFound)
				return
			}
			w.Header().Set("Content-Type", "text/csv")
			fmt.Fprint(w, "\n<!-- hello -->\n<!DOCTYPE html><p>Sign in")
		},
		"a web page in place of data;": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Sorry</h1>") },
		"Content-Encoding br":          func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Encoding", "br") },
		"rewritten on the server": func(w http.ResponseWriter, r *http.Request) {
			modified := time.Now()
			if !rewritten.Swap(true) {
				modified = modified.Add(-time.Hour)
			}
			http.ServeContent(w, r, "", modified, strings.NewReader(strings.Repeat("1\n", recheckedSize)))
		},
	} {
		done := make(chan struct{})
		defer func() { <-done }()
		go func() { // side by side, which t.Parallel refuses after Setenv
			defer close(done)
			address := strings.Replace(serve(t, handle), "://", "://me:hunter2@", 1) + "/a.csv?sig=hunter2"
			if _, _, err := download(t, address, Version{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v, want %s", err, want)
			}
		}()
	}
}

func TestAPassingFailureLeavesNothingOfItsAttempt(t *testing.T) {
	t.Parallel()
	var attempt atomic.Int32
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch attempt.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			w.Header().Set("Content-Length", "9000000")
			fmt.Fprint(w, strings.Repeat("x", 1<<20))
		default:
			w.Header().Set("Content-Type", "text/html") // as scripts do
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			fmt.Fprint(packer, "a\n1\n")
			packer.Close()
		}
	})
	if answer, content, err := download(t, address, Version{}); err != nil || content != "a\n1\n" || answer.Size != 4 {
		t.Errorf("got %+v, %.20q, %v", answer, content, err)
	}
}

func TestABodyWithoutAnEndIsNeverTakenAsUnchanged(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		connection, _, _ := w.(http.Hijacker).Hijack()
		defer connection.Close()
		fmt.Fprint(connection, "HTTP/1.0 200 OK\r\nETag: \"a\"\r\n\r\na\n1\n")
	})
	if answer, content, err := download(t, address, Version{}); err != nil || content != "a\n1\n" || !answer.MayBeCut || answer.Version != (Version{}) {
		t.Errorf("got %+v, %q, %v", answer, content, err)
	}
}

func TestSecretsStayWithTheirHost(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		_, _ = io.WriteString(w, "got "+password+r.Referer())
	}
	other := strings.Replace(serve(t, echo), "127.0.0.1", "localhost", 1)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			echo(w, r)
		}
	})
	for to, want := range map[string]string{address: "got p/w", other: "got "} {
		if _, got, err := download(t, strings.Replace(address, "://", "://me:p%2Fw@", 1)+"?to="+to, Version{}); err != nil || got != want {
			t.Errorf("%s: %q, %v", to, got, err)
		}
	}
}
