package json

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
	"github.com/reprise-flow/reprise/internal/vec"
)

var errCutOff = errors.New("the JSON is cut off")

// malformed fails the cursor, since the text that comes next is not JSON.
func (c *cursor) malformed() {
	if c.err != nil {
		return
	}
	at, err := c.diagnose()
	at = min(max(at, 0), len(c.Data))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		c.failf(max(c.row, 0), "%w", errCutOff)
	case strings.Contains(err.Error(), "surrogate"):
		c.failf(at, "a string has half of a surrogate pair, which is no character; set `replace_surrogates: true` to read it as U+FFFD")
	case strings.Contains(err.Error(), "max depth"):
		c.failf(at, "%w", vec.ErrTooDeep)
	case bytes.IndexByte(c.Data[:min(len(c.Data), 2)], 0) >= 0:
		c.failf(at, "the text holds NUL bytes; if this is JSON, set `encoding`, such as utf-16le")
	default:
		c.failf(at, "this is not JSON: %w, at %.24q%s", err, c.Data[at:min(len(c.Data), at+96)], c.rowNote(at))
	}
}

// diagnose has a slower parser, which can say what is wrong and where, read the chunk from its start. It leaves the
// cursor at the end of the last whole token.
func (c *cursor) diagnose() (at int, _ error) {
	// A made-up prefix opens the objects and the array in which the chunk starts.
	var prefix []byte
	if startsInArray(c.Data) {
		for _, key := range c.options.Rows {
			prefix, _ = jsontext.AppendQuote(append(prefix, '{'), key)
			prefix = append(prefix, ':')
		}
		prefix = append(prefix, "[null"...)
	}
	text := append(prefix, c.Data...)
	disguise(text)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(c.syntax.HalfPairs))
	var err error
	for err == nil {
		ahead := text[decoder.InputOffset():]
		next := len(c.Data) - len(bytes.TrimLeft(ahead, spaces+",:"))
		afterKey := bytes.HasPrefix(bytes.TrimLeft(ahead, spaces), []byte{':'})
		if kind := decoder.PeekKind(); next < c.at || !afterKey && (kind == '}' || kind == ']') {
			_, err = decoder.ReadToken()
		} else {
			_, err = decoder.ReadValue()
		}
	}
	c.at = min(max(int(decoder.InputOffset())-len(prefix), 0), len(c.Data))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return int(syntax.ByteOffset) - len(prefix), syntax.Err
	}
	return c.at, err
}

// rowNote names the open row's line if an offset lies in a later one.
func (c *cursor) rowNote(offset int) string {
	if c.row < 0 || c.LineAt(c.row) >= c.LineAt(offset) {
		return ""
	}
	return fmt.Sprintf(", in the row that starts in line %d", c.LineAt(c.row))
}

// disguise overwrites the words NaN and Infinity with numbers of the same length, so that a strict parser accepts them.
func disguise(data []byte) {
	for at := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			at = jsonscan.StringEnd(data, at) - 1
		case 'N', 'I':
			if end := (jsonscan.Syntax{NotFinite: true}).Value(data, at, 0); end != jsonscan.Malformed {
				copy(data[at:end], "0.000000")
			}
		}
	}
}
