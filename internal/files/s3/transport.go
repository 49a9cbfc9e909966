package s3

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	dialTimeout = 10 * time.Second
	// idleTimeout is below the 20 seconds after which Amazon closes an idle connection.
	idleTimeout = 15 * time.Second
	// errorSize is the most that is read of an error's body.
	errorSize = 64 << 10
)

// transport corrects the responses that minio-go would misread.
type transport struct {
	next http.RoundTripper
	// cloudflare says that an answer has come from Cloudflare, so the server may be R2.
	cloudflare atomic.Bool
}

func newTransport(secure bool) (*transport, error) {
	next, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	next.DialContext = (&net.Dialer{Timeout: dialTimeout}).DialContext
	next.MaxIdleConnsPerHost = next.MaxIdleConns // reading ahead uses many at once
	next.IdleConnTimeout = idleTimeout
	return &transport{next: next}, nil
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.Header.Get("Server") == "cloudflare" {
		t.cloudflare.Store(true)
	}
	dropUnusedHeaders(response.Header)
	if request.Method == http.MethodGet && response.StatusCode == http.StatusNotFound {
		return checkNotFound(response)
	}
	return response, nil
}

// dropUnusedHeaders keeps the library from refusing an object over a header that it cannot parse and that nothing here
// needs. Expires, for one, is whatever the object's writer gave.
func dropUnusedHeaders(header http.Header) {
	for _, name := range []string{"Expires", "X-Amz-Restore", "X-Amz-Tagging", "X-Amz-Tagging-Count", "X-Minio-Source-Mtime"} {
		header.Del(name)
	}
	modified, _ := http.ParseTime(header.Get("Last-Modified")) // The library demands one, and takes the zero time.
	header.Set("Last-Modified", modified.UTC().Format(http.TimeFormat))
}

// checkNotFound fails a bare 404, as from a proxy that has lost its server. The library would report "no such key".
func checkNotFound(response *http.Response) (*http.Response, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, errorSize))
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(body, []byte("<Code>")) || !bytes.Contains(body, []byte("</Error>")) {
		return nil, errors.New("the answer is a 404, but not that of an S3 server")
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
