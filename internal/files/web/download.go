package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"
)

const (
	// attempts is how often a download is begun that fails for a passing reason. The pause between them grows from firstPause.
	attempts   = 3
	firstPause = 200 * time.Millisecond
	// recheckedSize is the size above which a server is taken to read a file in pieces, between which it can be rewritten.
	recheckedSize = 64 << 10
)

// Answer is the outcome of a Download.
type Answer struct {
	// Unchanged says that the known version still holds. Nothing was downloaded, and the other fields are zero.
	Unchanged bool
	Version   Version
	Size      int64
	// MayBeCut says that the server did not mark the file's end.
	MayBeCut bool
}

// passing is a failure that another attempt may not meet.
type passing struct{ error }

// Download replaces a file's content with what a URL holds, unless that is still the known version, which may be zero.
func Download(ctx context.Context, u *url.URL, known Version, into *os.File) (Answer, error) {
	for attempt := 1; ; attempt++ {
		answer, err := downloadIfChanged(ctx, u, known, into)
		if _, passes := errors.AsType[passing](err); !passes && !isBroken(err) || attempt == attempts {
			return answer, err
		}
		select {
		case <-time.After(firstPause * time.Duration(attempt*attempt)):
		case <-ctx.Done():
			return Answer{}, ctx.Err()
		}
	}
}

// isBroken reports whether a connection ended before its answer did.
func isBroken(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

func downloadIfChanged(ctx context.Context, u *url.URL, known Version, into *os.File) (Answer, error) {
	etag := ""
	if known.Strong {
		etag = known.ETag
	} else if known.Modified != 0 {
		// If-Modified-Since would pass an older file that has taken this one's place, so the times are compared here.
		response, err := head(ctx, u)
		if err != nil && !isBroken(err) {
			return Answer{}, err
		}
		if response != nil && versionOf(response) == known {
			return Answer{Unchanged: true}, nil
		}
	}
	response, err := send(ctx, http.MethodGet, u, etag)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	if etag == "" || response.StatusCode != http.StatusNotModified {
		return save(ctx, u, response, into)
	}
	if placeOf(response) != known.Place { // The URL now leads to another file, whose ETag happens to be the same.
		return downloadIfChanged(ctx, u, Version{}, into)
	}
	return Answer{Unchanged: true}, nil
}

// save writes the file that the answer to a GET holds.
func save(ctx context.Context, u *url.URL, response *http.Response, into *os.File) (Answer, error) {
	if err := checkStatus(response); err != nil {
		return Answer{}, err
	}
	if err := into.Truncate(0); err != nil {
		return Answer{}, err
	}
	size, err := copyContent(io.NewOffsetWriter(into, 0), response)
	if isBroken(err) {
		return Answer{}, passing{fmt.Errorf("the download broke off after %d bytes", size)}
	} else if err != nil {
		return Answer{}, err
	}
	if hasNoEnd(response) { // Its validators would make a part stand for the file from now on.
		return Answer{Size: size, MayBeCut: true}, nil
	}
	version := versionOf(response)
	if version.Modified != 0 && size > recheckedSize && rewrittenSince(ctx, u, version) {
		return Answer{}, errors.New("it was rewritten on the server during the download; run again")
	}
	return Answer{Version: version, Size: size}, nil
}
