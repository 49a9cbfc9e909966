package textfile

import (
	"bufio"
	"bytes"
	"io"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reprise-flow/reprise/internal/format/filetype"
)

// ByteOrderMark may begin a file, and is no part of its text.
const ByteOrderMark = "\uFEFF"

// Stream is a file's content as UTF-8 that has yet to be checked.
type Stream struct {
	*bufio.Reader
	// encoding is encoding.Nop for UTF-8. The decoder of any other gives U+FFFD for invalid bytes.
	encoding encoding.Encoding
	// named is the encoding that the stream was opened with.
	named string
	// start is where the text begins in the file, or -1 if the file does not hold it byte for byte.
	start int64
	// zipped says that the text is from a zip archive, in which bytes at the end can change what the earlier ones mean.
	zipped   bool
	controls atomic.Bool
}

// Open unpacks gzip, zstd, bzip2 and zip, and decodes by the byte-order mark, else by the named encoding, else as UTF-8.
// For zip the file must be an io.SectionReader, or a Source of one.
func Open(file io.Reader, encodingName string) (*Stream, error) {
	named, err := findEncoding(encodingName)
	if err != nil {
		return nil, err
	}
	raw, packing, err := unpack(file)
	if err != nil {
		return nil, err
	}
	t := &Stream{Reader: raw, encoding: named, named: encodingName, zipped: packing == filetype.Zip}
	switch {
	case startsWith(raw, ByteOrderMark):
		t.encoding = encoding.Nop
		t.start = int64(len(ByteOrderMark))
		_, _ = raw.Discard(len(ByteOrderMark)) // It has been seen, so this cannot fail.
	case startsWith(raw, "\xff\xfe") || startsWith(raw, "\xfe\xff"):
		t.encoding = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	}
	if packing != nil || t.encoding != encoding.Nop {
		t.start = -1
	}
	if t.encoding != encoding.Nop {
		t.Reader = bufio.NewReader(transform.NewReader(raw, t.encoding.NewDecoder()))
	}
	return t, nil
}

// Decoded reports whether the file is compressed or not UTF-8, so that its text can be read only from its start.
func (t *Stream) Decoded() bool { return t.start < 0 }

// startsWith reports whether the next bytes are a prefix, without consuming them. An I/O error is left for the next read
// to report.
func startsWith(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix))
	return string(head) == prefix
}

// Check returns an error if a chunk stands for bytes that are invalid in the file's encoding.
func (t *Stream) Check(c Chunk) error {
	const advice = "set `encoding` to the one that it was saved in"
	switch t.encoding {
	case encoding.Nop:
		if utf8.Valid(c.Data) {
			return nil
		}
		return c.Errorf(firstInvalid(c.Data), "some bytes are not UTF-8; %s, such as windows-1252", advice)
	case charmap.ISO8859_1:
		if hasC1Controls(c.Data) {
			t.controls.Store(true)
		}
		return nil
	}
	at := bytes.Index(c.Data, []byte(string(utf8.RuneError)))
	switch {
	case at < 0:
		return nil
	case t.encoding == charmap.Windows1252:
		return c.Errorf(at, "some bytes are not valid in windows-1252; %s, or to latin1, which reads every byte", advice)
	}
	return c.Errorf(at, "some bytes are not valid in the file's encoding; %s", advice)
}

// Latin1Controls reports whether the file is in latin1, and a chunk that was checked had bytes from 0x80 to 0x9F.
// Those are control characters, which text seldom has, but signs in windows-1252.
func (t *Stream) Latin1Controls() bool { return t.controls.Load() }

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
