package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// maxToken bounds one tag or one run of text. A cell's text has at most 32,767 characters.
const maxToken = 16 << 20

// scanner walks the tags of the two large parts of a workbook, the sheet and the shared texts. It allocates nothing for a
// tag, which encoding/xml does several times. It does not check the nesting: the archive's checksum finds damage.
type scanner struct {
	in io.Reader
	// rest is the unread end of buffer.
	buffer, rest []byte
	// err is why the input ended: io.EOF if it was whole.
	err error

	// The present tag, which is valid until the next. Its name has no prefix.
	name, attributes []byte
	closing, empty   bool
	// text gathers the character data that is passed while keep is set.
	text []byte
	keep bool
}

// until consumes the input through a delimiter, and returns what came before it.
func (s *scanner) until(delimiter string) (before []byte, ok bool) {
	for {
		if at := bytes.Index(s.rest, []byte(delimiter)); at >= 0 {
			before = s.rest[:at]
			s.rest = s.rest[at+len(delimiter):]
			return before, true
		}
		if !s.fill() {
			return nil, false
		}
	}
}

func (s *scanner) fill() bool {
	if len(s.rest) > maxToken {
		s.err = fmt.Errorf("a text is longer than the limit of %d MiB", maxToken>>20)
	}
	if s.err != nil {
		return false
	}
	kept := len(s.rest)
	s.buffer = slices.Grow(append(s.buffer[:0], s.rest...), max(kept, 64<<10))
	n, err := s.in.Read(s.buffer[kept:cap(s.buffer)])
	s.rest = s.buffer[:kept+n]
	s.err = err
	return true
}

// skip consumes a prefix, if the input goes on with it.
func (s *scanner) skip(prefix string) (found bool) {
	for len(s.rest) < len(prefix) {
		if !s.fill() {
			return false
		}
	}
	s.rest, found = bytes.CutPrefix(s.rest, []byte(prefix))
	return found
}

// next moves to the next tag, and is false at the end of the input.
func (s *scanner) next() bool {
	for {
		text, ok := s.until("<")
		if !ok {
			return false
		}
		if s.keep {
			s.text = appendCharacters(s.text, text)
		}
		switch {
		case len(s.rest) > 0 && s.rest[0] != '!':
			return s.readTag()
		case s.skip("!--"):
			s.until("-->")
		case s.skip("![CDATA["):
			if text, _ := s.until("]]>"); s.keep {
				s.text = append(s.text, text...)
			}
		default:
			return s.readTag()
		}
	}
}

func (s *scanner) readTag() bool {
	tag, ok := s.until(">")
	if !ok || len(tag) == 0 {
		return false
	}
	s.closing = tag[0] == '/'
	s.empty = tag[len(tag)-1] == '/'
	start, end := 0, 1
	if s.closing {
		start = 1
	}
	for ; end < len(tag) && tag[end] > ' ' && tag[end] != '/'; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.attributes = tag[start:end], tag[end:]
	return true
}

func (s *scanner) opens(name string) bool  { return !s.closing && string(s.name) == name }
func (s *scanner) closes(name string) bool { return (s.closing || s.empty) && string(s.name) == name }

// attribute consumes one of the tag's attributes. The name is empty after the last.
func (s *scanner) attribute() (name, value []byte) {
	name, rest, _ := bytes.Cut(s.attributes, []byte("="))
	rest = bytes.TrimSpace(rest)
	if len(rest) == 0 {
		return nil, nil
	}
	value, s.attributes, _ = bytes.Cut(rest[1:], rest[:1])
	return bytes.TrimSpace(name), value
}

// find consumes attributes up to the named one, and returns its value or nil.
func (s *scanner) find(wanted string) []byte {
	for {
		if name, value := s.attribute(); len(name) == 0 || string(name) == wanted {
			return value
		}
	}
}

// appendContent appends the text of the element that has just opened.
func (s *scanner) appendContent(dst []byte) []byte {
	if s.empty {
		return dst
	}
	s.text, s.keep = dst, true
	s.next()
	s.keep = false
	return s.text
}

// appendRuns appends the pieces of a formatted text, up to the end of the named element. It leaves out phonetic guides.
func (s *scanner) appendRuns(dst []byte, element string) []byte {
	for phonetic := false; !s.closes(element) && s.next(); {
		if string(s.name) == "rPh" {
			phonetic = !s.closes("rPh")
		} else if s.opens("t") && !phonetic {
			start := len(dst)
			dst = decodeUnits(s.appendContent(dst), start)
		}
	}
	return dst
}

// failure returns nil if the input was read to its end.
func (s *scanner) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return damaged(s.err)
}

// appendCharacters resolves XML's references and line ends.
func appendCharacters(dst, text []byte) []byte {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	for {
		before, rest, found := bytes.Cut(text, []byte("&"))
		dst = append(dst, before...)
		if !found {
			return dst
		}
		var name []byte
		name, text, _ = bytes.Cut(rest, []byte(";"))
		if code, err := characterCode(name); err == nil {
			dst = utf8.AppendRune(dst, rune(code))
		} else {
			dst = append(dst, html.UnescapeString("&"+string(name)+";")...)
		}
	}
}

// characterCode reads a reference such as #10 or #xA.
func characterCode(name []byte) (uint64, error) {
	if digits, ok := bytes.CutPrefix(name, []byte("#x")); ok {
		return strconv.ParseUint(string(digits), 16, 21)
	}
	return strconv.ParseUint(string(bytes.TrimPrefix(name, []byte("#"))), 10, 21)
}

// unitSize is the length of an escape such as _x000D_, by which a workbook spells a UTF-16 unit that XML cannot hold.
const unitSize = len("_x000D_")

// unitAt reads the escape that a text begins with.
func unitAt(text []byte) (unit rune, ok bool) {
	if len(text) < unitSize || text[0] != '_' || text[1] != 'x' || text[unitSize-1] != '_' {
		return 0, false
	}
	code, err := strconv.ParseUint(string(text[2:unitSize-1]), 16, 16)
	return rune(code), err == nil
}

// decodeUnits resolves those escapes from an offset on, in place.
func decodeUnits(text []byte, from int) []byte {
	if !bytes.Contains(text[from:], []byte("_x")) {
		return text
	}
	out := text[:from]
	for rest := text[from:]; len(rest) > 0; {
		unit, ok := unitAt(rest)
		if !ok {
			out = append(out, rest[0])
			rest = rest[1:]
			continue
		}
		rest = rest[unitSize:]
		if low, ok := unitAt(rest); ok && utf16.IsSurrogate(unit) {
			unit = utf16.DecodeRune(unit, low)
			rest = rest[unitSize:]
		}
		out = utf8.AppendRune(out, unit)
	}
	return out
}
