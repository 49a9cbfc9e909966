package textfile

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/format/gunzip"
)

const (
	readAhead = 64 << 10
	// maxZstdWindow bounds a decoder's memory, as the zstd command does by default.
	maxZstdWindow = 128 << 20
)

// unpack returns a file's content, less any compression with gzip, zstd, bzip2 or zip. It returns the type of that, or
// nil, and refuses what is known not to be text.
func unpack(file io.Reader) (content *bufio.Reader, packing *filetype.Type, err error) {
	content = bufio.NewReaderSize(file, readAhead)
	var u unpacker
	packing = typeOf(content)
	switch packing {
	case filetype.Gzip:
		u.format = "gzip"
		u.Reader, err = gunzip.NewReader(content)
	case filetype.Zstd:
		// A decoder without concurrency starts no goroutine, and so needs no closing.
		u.format = "zstd"
		u.Reader, err = zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	case filetype.Bzip2:
		u.format = "bzip2"
		u.Reader = bzip2.NewReader(content)
	case filetype.Zip:
		u.format = "zip"
		if u.Reader, err = openZip(file); err != nil {
			return nil, nil, err
		}
	}
	if err != nil {
		return nil, nil, u.explain(err)
	}
	if u.Reader != nil {
		content = bufio.NewReaderSize(&u, readAhead)
	}
	if t := typeOf(content); t != nil {
		return nil, nil, fmt.Errorf("the file is not text, but %s; %s", t.Name, t.Cure())
	}
	return content, packing, nil
}

// typeOf recognizes a file by its first bytes, without consuming them. An I/O error is left for the next read to report.
func typeOf(r *bufio.Reader) *filetype.Type {
	head, _ := r.Peek(filetype.HeadSize)
	return filetype.OfContent(head)
}

// unpacker reads from a decompressor, and names the compression in its errors. It repeats the first error, since a Peek
// may have discarded it.
type unpacker struct {
	io.Reader
	format string
	err    error
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.err == nil {
		n, err = u.Reader.Read(p)
		u.err = u.explain(err)
	}
	return n, u.err
}

func (u *unpacker) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return fmt.Errorf("the zstd data needs a window of more than the limit of %d MiB; unpack it first", maxZstdWindow>>20)
	}
	return damaged(u.format, err)
}

func damaged(format string, cause error) error {
	return fmt.Errorf("the %s data is damaged or cut short: %w", format, cause)
}
