package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-flow/reprise/internal/weburl"
)

const (
	// settleTime is how old a file must be for its time to stand for its content. Last-Modified counts whole seconds, so a second
	// write could leave it as it was, and it may come from another clock than Date. HTTP/1.1 sets this margin.
	settleTime = time.Minute
	// lastFixedYear is the last of the years that reproducible builds give to all files, whatever their content.
	lastFixedYear = 1980
)

// Version is what a server said of a file, by which it can later be asked whether that has changed. The zero value stands for a file
// that only its content tells apart.
type Version struct {
	// Place is a digest of the URL that answered, after redirects. Validators mean nothing at another.
	Place string
	// ETag is as it was sent. If it is Strong, it alone stands for the content.
	ETag   string
	Strong bool
	// Modified is in seconds since 1970, or 0 if it cannot be trusted. Length is -1 if it was not given.
	Modified, Length int64
}

// versionOf returns those of an answer's validators that can be trusted.
func versionOf(response *http.Response) Version {
	v := Version{Place: placeOf(response), ETag: response.Header.Get("ETag"), Length: response.ContentLength}
	v.Strong = v.ETag != "" && !strings.HasPrefix(v.ETag, "W/")
	if modified, err := http.ParseTime(response.Header.Get("Last-Modified")); err == nil {
		if isSettled(modified, response) {
			v.Modified = modified.Unix()
		} else if isMadeOf(v.ETag, modified) {
			v.Strong = false
		}
	}
	if !v.Strong && v.Modified == 0 {
		return Version{}
	}
	return v
}

func placeOf(response *http.Response) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(weburl.Unsigned(response.Request.URL))))
}

func isSettled(modified time.Time, response *http.Response) bool {
	now, err := http.ParseTime(response.Header.Get("Date"))
	return err == nil && now.Sub(modified) >= settleTime && modified.Year() > lastFixedYear
}

// isMadeOf reports whether an ETag spells a time in seconds. That of nginx is just the time and the size, and so tells no more.
func isMadeOf(etag string, modified time.Time) bool {
	bare := strings.ToLower(strings.Trim(etag, `"`))
	for _, base := range []int{10, 16, 36} {
		seconds := strconv.FormatInt(modified.Unix(), base)
		if strings.HasPrefix(bare, seconds+"-") || len(seconds) > 1 && strings.Contains(bare, seconds) {
			return true
		}
	}
	return false
}

// head returns the headers that a URL has now, or nil. Some servers, and all URLs that are signed for GET, refuse the question.
func head(ctx context.Context, u *url.URL) (*http.Response, error) {
	response, err := send(ctx, http.MethodHead, u, "")
	if err != nil {
		return nil, err
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil
	}
	return response, nil
}

// rewrittenSince reports whether a file that had settled when its download began has been written since. A server that reads it
// from its disk as it sends may then have mixed the two. A server's twin that merely has another old time does not count.
func rewrittenSince(ctx context.Context, u *url.URL, v Version) bool {
	response, _ := head(ctx, u) // The download itself is whole, so a failure here tells nothing.
	if response == nil || placeOf(response) != v.Place {
		return false
	}
	modified, err := http.ParseTime(response.Header.Get("Last-Modified"))
	return err == nil && modified.Unix() > v.Modified && !isSettled(modified, response)
}
