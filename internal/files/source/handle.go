package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

// windowSize is the most that a stretch of an object fetches and holds at a time.
const windowSize = 16 << 20

// Handle is an open File.
type Handle interface {
	// Stretch returns a reader of the whole file, for one goroutine that mostly reads the given range from front to
	// back. Of an S3 object that range is fetched in few requests, and a read fails with ErrChanged if the object is
	// not the one that was fingerprinted.
	Stretch(offset, length int64) io.ReaderAt
	Close()
}

// Open opens the file. The context holds for its reads.
func (f File) Open(ctx context.Context) (Handle, error) {
	if s3.IsURL(f.Path) && !f.readInRanges() {
		return f.openDownload(ctx)
	}
	if s3.IsURL(f.Path) {
		object, err := s3.At(f.Path)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(ctx)
		return &objectHandle{ctx, cancel, f, object}, nil
	}
	file, err := openFile(f.localPath())
	if err != nil {
		return nil, withoutPath(err)
	}
	return fileHandle{file, f.hashed}, nil
}

type fileHandle struct {
	file   *os.File
	hashed *hashed
}

func (h fileHandle) Stretch(_, _ int64) io.ReaderAt {
	if h.hashed == nil {
		return h.file
	}
	return notingReader{h.file, h.hashed}
}

func (h fileHandle) Close() { _ = h.file.Close() }

type objectHandle struct {
	ctx    context.Context
	cancel context.CancelFunc
	file   File
	object s3.Object
}

func (h *objectHandle) Stretch(offset, length int64) io.ReaderAt {
	from := min(max(offset, 0), h.file.Size)
	return &stretch{handle: h, from: from, to: from + min(max(length, 0), h.file.Size-from)}
}

func (h *objectHandle) Close() { h.cancel() }

func (h *objectHandle) fetch(into []byte, offset int64) error {
	err := h.object.ReadRange(h.ctx, into, offset, s3.Info{Size: h.file.Size, ETag: h.file.etag()})
	if errors.Is(err, s3.ErrReplaced) || errors.Is(err, s3.ErrResized) || errors.Is(err, fs.ErrNotExist) {
		return h.file.changed()
	}
	return err
}

// stretch cuts the range between from and to into windows, and holds the one last read. Outside of the range it
// fetches just what is asked for.
type stretch struct {
	handle   *objectHandle
	from, to int64
	window   []byte
	start    int64
	// fetching is nil unless the window is being fetched ahead.
	fetching chan error
	// err is the first failure. It stays, since a reader that peeks leaves a failure to its next read.
	err error
}

func (s *stretch) ReadAt(into []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, errors.New("negative offset")
	}
	if offset+int64(len(into)) > s.from { // what lies before the range is fetched meanwhile
		s.awaitFetch()
	}
	wanted := int(min(int64(len(into)), max(s.handle.file.Size-offset, 0)))
	for n < wanted && s.err == nil {
		var more int
		if more, s.err = s.readSome(into[n:wanted], offset+int64(n)); s.err == nil {
			n += more
		}
	}
	if s.err != nil {
		return n, s.err
	}
	if n < len(into) {
		return n, io.EOF
	}
	return n, nil
}

func (s *stretch) readSome(into []byte, offset int64) (int, error) {
	if offset >= s.start && offset < s.start+int64(len(s.window)) {
		return copy(into, s.window[offset-s.start:]), nil
	}
	start := offset - (offset-s.from)%windowSize
	size := int(min(windowSize, s.to-start))
	if offset < s.from || offset >= s.to || offset == start && len(into) >= size {
		return len(into), s.handle.fetch(into, offset)
	}
	if cap(s.window) < size {
		s.window = make([]byte, size)
	}
	s.window = s.window[:0]
	if err := s.handle.fetch(s.window[:size], start); err != nil {
		return 0, err
	}
	s.window = s.window[:size]
	s.start = start
	return copy(into, s.window[offset-start:]), nil
}
