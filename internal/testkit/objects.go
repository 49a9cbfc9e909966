package testkit

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

// IdleS3 excuses the connections to S3, which belong to the process, from a check for leaked goroutines.
var IdleS3 = []goleak.Option{
	goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
}

// InterceptS3 puts a handler between the rest of a test and the server of S3, which must have been called. The
// handler answers by itself, or passes the request on to the server.
func InterceptS3(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	t.Helper()
	target, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	if err != nil || target.Host == "" {
		t.Fatal("InterceptS3 comes after S3")
	}
	transport := &http.Transport{DisableCompression: true}
	server := httputil.NewSingleHostReverseProxy(target) // It keeps the Host header, which is signed.
	server.Transport = transport
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(transport.CloseIdleConnections)
	t.Cleanup(proxy.Close)
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
}

// CountS3 counts the requests with a method that the rest of a test sends to the server of S3.
func CountS3(t testing.TB, method string) *atomic.Int64 {
	t.Helper()
	var count atomic.Int64
	InterceptS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == method {
			count.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	return &count
}

// GatherS3 holds back the requests for ranges that the rest of a test sends to the server of S3, until so many have come. It
// returns their count. A client that waits for each answer before it asks again fails the test.
func GatherS3(t testing.TB, together int64) *atomic.Int64 {
	t.Helper()
	var count atomic.Int64
	all := make(chan struct{})
	InterceptS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Header.Get("Range") != "" {
			if count.Add(1) == together {
				close(all)
			}
			select {
			case <-all:
			case <-time.After(30 * time.Second):
				t.Errorf("only %d requests came together", count.Load())
			}
		}
		server.ServeHTTP(w, r)
	})
	return &count
}

// PutS3 writes an object.
func PutS3(t testing.TB, url string, content []byte) {
	t.Helper()
	object, err := s3.At(url)
	if err == nil {
		err = object.Put(t.Context(), content)
	}
	if err != nil {
		t.Fatal(err)
	}
}
