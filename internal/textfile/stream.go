package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// ByteOrderMark may begin a file, and is no part of its text.
	ByteOrderMark = "\uFEFF"
	gzipMagic     = "\x1f\x8b"
	readAhead     = 64 << 10
)

// CheckEncoding returns an error unless name is empty or names an encoding.
func CheckEncoding(name string) error {
	_, err := findEncoding(name)
	return err
}

// findEncoding gives encoding.Nop for UTF-8, whose decoder would hide invalid bytes.
func findEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(name)
	if err != nil {
		found, err = htmlindex.Get(strings.ReplaceAll(strings.TrimSuffix(name, "-sig"), "-", ""))
	}
	switch {
	case name == "" || found == unicode.UTF8:
		return encoding.Nop, nil
	case err != nil:
		return nil, fmt.Errorf("unknown encoding %q; use a name such as utf-8, windows-1252, utf-16le or shift_jis", name)
	}
	return found, nil
}

// Stream is a file's content as UTF-8 that has yet to be checked.
type Stream struct {
	*bufio.Reader
	// decoded says that the file is in another encoding, whose decoder gives U+FFFD for invalid bytes.
	decoded bool
	// start is where the text begins in the file, or -1 if the file does not hold it byte for byte.
	start int64
}

// Open unpacks gzip, and decodes by the byte-order mark, else by the named encoding, else as UTF-8.
func Open(file io.Reader, encodingName string) (*Stream, error) {
	fallback, err := findEncoding(encodingName)
	if err != nil {
		return nil, err
	}
	raw := bufio.NewReaderSize(file, readAhead)
	packed := startsWith(raw, gzipMagic)
	if packed {
		unpacked, err := gzip.NewReader(raw)
		if err != nil {
			return nil, damaged(err)
		}
		raw = bufio.NewReaderSize(gzipStream{unpacked}, readAhead)
	}
	t := &Stream{decoded: fallback != encoding.Nop || startsWith(raw, "\xff\xfe") || startsWith(raw, "\xfe\xff")}
	if startsWith(raw, ByteOrderMark) {
		t.decoded, t.start = false, int64(len(ByteOrderMark))
		_, _ = raw.Discard(len(ByteOrderMark)) // It has been seen, so this cannot fail.
	}
	if packed || t.decoded {
		t.start = -1
	}
	if t.decoded {
		raw = bufio.NewReader(transform.NewReader(raw, unicode.BOMOverride(fallback.NewDecoder())))
	}
	t.Reader = raw
	return t, nil
}

// startsWith leaves a failure to the next read.
func startsWith(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix))
	return string(head) == prefix
}

// gzipStream says where its errors come from.
type gzipStream struct{ *gzip.Reader }

func (g gzipStream) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error { return fmt.Errorf("the gzip data is damaged or cut short: %w", err) }

// Check returns an error if a chunk stands for bytes that are invalid in the file's encoding.
func (t *Stream) Check(c Chunk) error {
	if !t.decoded && utf8.Valid(c.Data) {
		return nil
	}
	at, what := 0, "not valid in the file's encoding"
	if t.decoded {
		if at = bytes.Index(c.Data, []byte(string(utf8.RuneError))); at < 0 {
			return nil
		}
	} else {
		at, what = firstInvalid(c.Data), "not UTF-8"
	}
	return c.Errorf(at, "some bytes are %s; set `encoding` to the one that it was saved in, such as windows-1252. "+
		"A workbook, or an archive other than gzip, must first be saved or unpacked as text", what)
}

func firstInvalid(data []byte) int {
	for at := 0; ; {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

// SkipLines discards lines whatever they hold, and returns their size.
func (t *Stream) SkipLines(lines int64) (size int64, err error) {
	for ; lines > 0; size++ {
		c, err := t.ReadByte()
		if err != nil {
			return size, err
		}
		if c == '\n' || c == '\r' && !startsWith(t.Reader, "\n") {
			lines--
		}
	}
	return size, nil
}
