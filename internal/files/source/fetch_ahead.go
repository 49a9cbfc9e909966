package source

import (
	"cmp"
	"io"
)

// FetchAhead begins to fetch the first window of a stretch that has not been read yet, if it is an S3 object's and fits allows
// that many bytes. The first read waits for it, and closing the handle ends it.
func FetchAhead(reader io.ReaderAt, fits func(bytes int64) bool) {
	s, ofObject := reader.(*stretch)
	if !ofObject {
		return
	}
	size := min(windowSize, s.to-s.from)
	if !fits(size) {
		return
	}
	s.window = make([]byte, size)
	s.start = s.from
	s.fetching = make(chan error, 1)
	go func() { s.fetching <- s.handle.fetch(s.window, s.start) }()
}

// awaitFetch waits for any window that FetchAhead has asked for.
func (s *stretch) awaitFetch() {
	if s.fetching != nil {
		s.err = cmp.Or(s.err, <-s.fetching)
		s.fetching = nil
	}
}
