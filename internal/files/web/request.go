package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/weburl"
)

const (
	// timeoutVariable sets how long a server may be silent, in place of defaultTimeout.
	timeoutVariable = "REPRISE_HTTP_TIMEOUT"
	defaultTimeout  = 30 * time.Second
	maxRedirects    = 10
)

// client follows the proxy variables, as the transport that it is cloned from does.
var client = sync.OnceValue(func() *http.Client {
	return &http.Client{Transport: http.DefaultTransport.(*http.Transport).Clone(), CheckRedirect: checkRedirect}
})

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Referer") // It would give the query to the next server.
	switch name := weburl.Name(next.URL.String()); {
	case len(earlier) > maxRedirects:
		return fmt.Errorf("the server redirects in a loop, or more than %d times, last to %s", maxRedirects, name)
	case earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return fmt.Errorf("the server redirects to %s, which is not encrypted; name that URL if you trust it", name)
	}
	return nil
}

func timeout() (time.Duration, error) {
	setting := os.Getenv(timeoutVariable)
	if setting == "" {
		return defaultTimeout, nil
	}
	wait, err := time.ParseDuration(setting)
	if err != nil || wait <= 0 {
		return 0, fmt.Errorf("%s is a time such as 90s or 5m, and not %q", timeoutVariable, setting)
	}
	return wait, nil
}

// send makes a request, which is conditional unless etag is "". It is given up when the server falls silent, before or during the body.
func send(ctx context.Context, method string, u *url.URL, etag string) (*http.Response, error) {
	wait, err := timeout()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{ctx: ctx, cancel: cancel, wait: wait}
	body.timer = time.AfterFunc(wait, func() {
		cancel(fmt.Errorf("the server sent nothing for %s; set %s to wait longer", wait, timeoutVariable))
	})
	response, err := client().Do(newRequest(ctx, method, *u, etag))
	if err != nil {
		err = body.explain(err)
		body.stop()
		return nil, err
	}
	body.ReadCloser = response.Body
	response.Body = body
	return response, nil
}

func newRequest(ctx context.Context, method string, u url.URL, etag string) *http.Request {
	request := &http.Request{Method: method, URL: &u, Header: http.Header{
		"User-Agent": {"reprise"},
		// A cache on the way must ask the server too.
		"Cache-Control": {"no-cache"},
		// A server that compresses as it sends weakens or alters its ETag, and gives no length.
		"Accept-Encoding": {"identity"},
	}}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	if u.User != nil { // As a header, the password follows redirects to the same host, and to no other.
		password, _ := u.User.Password()
		request.SetBasicAuth(u.User.Username(), password)
		u.User = nil
	}
	return request.WithContext(ctx)
}

// watchedBody is an answer's body, with the timer that ends its request after a silence.
type watchedBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	wait   time.Duration
}

func (b *watchedBody) Read(into []byte) (int, error) {
	b.timer.Reset(b.wait)
	n, err := b.ReadCloser.Read(into)
	b.timer.Stop() // A slow disk here is no silence of the server's.
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.timer.Stop()
	b.cancel(nil)
}

// explain returns why a request failed, without the URLs that the library quotes.
func (b *watchedBody) explain(err error) error {
	if cause := context.Cause(b.ctx); cause != nil {
		return cause
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if masked := weburl.Mask(err.Error()); masked != err.Error() {
		return errors.New(masked)
	}
	return err
}
