package jsonpath

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
)

var strict jsonscan.Syntax

// Valid reports whether text is one JSON value. An object may repeat a key.
func Valid(text []byte) bool {
	_, valid := Path(nil).Find(text)
	return valid
}

// Find returns the part of text that the path leads to, or nil, and checks all of the text in the same pass. Of a key that
// an object repeats, it uses the first.
func (p Path) Find(text []byte) (value []byte, valid bool) {
	value, end := p.walk(text, jsonscan.Space(text, 0), 0)
	return value, end != jsonscan.Malformed && jsonscan.Space(text, end) == len(text)
}

// walk follows the path from the value at an offset, which lies inside depth others, and returns that value's end.
func (p Path) walk(text []byte, at, depth int) (found []byte, end int) {
	if len(p) == 0 || uint(at) >= uint(len(text)) || !p[0].enters(text[at]) || depth == jsonscan.MaxDepth {
		end = strict.Value(text, at, depth)
		if len(p) > 0 || end == jsonscan.Malformed {
			return nil, end
		}
		return text[at:end], end
	}
	s := &p[0]
	closing := jsonscan.Closing(text[at])
	index := s.index
	if closing == ']' && index < 0 {
		index += Length(text[at:])
	}
	taken := false
	at, more := jsonscan.Next(text, at+1, closing, true)
	for i := int64(0); more; i++ {
		wanted := i == index
		if closing == '}' {
			var key []byte
			key, at = readKey(text, at)
			wanted = string(key) == s.key
		}
		if wanted && !taken {
			taken = true
			found, at = p[1:].walk(text, at, depth+1)
		} else {
			at = strict.Value(text, at, depth+1)
		}
		if at == jsonscan.Malformed {
			break
		}
		at, more = jsonscan.Next(text, at, closing, false)
	}
	return found, at
}

func (s *step) enters(opening byte) bool {
	return s.inObject && opening == '{' || s.inArray && opening == '['
}

// readKey returns the key at an offset, and the offset of its value.
func readKey(text []byte, at int) (key []byte, value int) {
	end, escaped := strict.String(text, at)
	switch {
	case end == jsonscan.Malformed:
	case escaped:
		key, _ = jsontext.AppendUnquote(nil, text[at:end])
	default:
		key = text[at+1 : end-1]
	}
	return key, jsonscan.Colon(text, end)
}

// Length counts the elements of the array that text begins with, and is 0 for any other value.
func Length(text []byte) (n int64) {
	for range members(text, '[') {
		n++
	}
	return n
}

// Keys yields those of the object that text begins with, and none for any other value.
func Keys(text []byte) iter.Seq[[]byte] { return members(text, '{') }

// members yields a key, which is nil in an array, for each member of a value that begins with a bracket.
func members(text []byte, opening byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if text[0] != opening {
			return
		}
		closing := jsonscan.Closing(opening)
		for at, more := jsonscan.Next(text, 1, closing, true); more; at, more = jsonscan.Next(text, at, closing, false) {
			var key []byte
			if opening == '{' {
				key, at = readKey(text, at)
			}
			at = strict.Value(text, at, 1)
			if at == jsonscan.Malformed || !yield(key) {
				return
			}
		}
	}
}
