package s3

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	dialTimeout = 10 * time.Second
	// idleTimeout is below the 20 seconds after which Amazon closes an idle connection.
	idleTimeout = 15 * time.Second
	// requestTimeout covers all attempts at a request, and its body.
	requestTimeout = 5 * time.Minute
	// errorSize is the most that is read of an error's body.
	errorSize = 64 << 10
)

func newTransport(secure bool) (http.RoundTripper, error) {
	t, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	t.DialContext, t.IdleConnTimeout = (&net.Dialer{Timeout: dialTimeout}).DialContext, idleTimeout
	return strictTransport{t}, nil
}

// strictTransport fails a GET that is answered with a bare 404, as by a proxy that has lost its server. The library
// would report that as "no such key".
type strictTransport struct{ http.RoundTripper }

func (t strictTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil || request.Method != http.MethodGet || response.StatusCode != http.StatusNotFound {
		return response, err
	}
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
