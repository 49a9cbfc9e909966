package json

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise-flow/reprise/internal/format/textfile"
	"github.com/reprise-flow/reprise/internal/vec"
)

const rawAdvice = "set `raw: true` to read each row as JSON text"

// cursor walks the tokens of a chunk. After a failure it gives nothing more, so its callers check err once a row.
type cursor struct {
	textfile.Chunk
	options *Options
	decoder *jsontext.Decoder
	// lead is the length of a made-up prefix that the decoder reads first. It opens the objects and the array in which the
	// chunk starts.
	lead int
	// from is the offset of the last value, and row that of the open row, or -1.
	from, row int
	// found says that the open top-level object has the key of the rows.
	found   bool
	scratch []byte
	err     error
	// misfit says that the column being read has a value of another type than it was declared with. Reading goes on.
	misfit error
}

func newCursor(chunk textfile.Chunk, o *Options) *cursor {
	c := &cursor{Chunk: chunk, options: o, row: -1, found: startsInArray(chunk.Data)}
	var lead []byte
	if c.found {
		for _, key := range o.Rows {
			lead, _ = jsontext.AppendQuote(append(lead, '{'), key)
			lead = append(lead, ':')
		}
		lead = append(lead, "[null"...)
	}
	text := c.Data
	if words := mayNeedDisguise(text); words || c.found {
		text = append(lead, text...)
		if words {
			disguise(text)
		}
	}
	// The text is known to be UTF-8, so all that the second option allows is half of a surrogate pair.
	c.lead = len(lead)
	c.decoder = jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(o.ReplaceSurrogates || o.Raw))
	for c.offset() < 0 && c.err == nil {
		c.step()
	}
	return c
}

// offset returns the end of the last token.
func (c *cursor) offset() int { return int(c.decoder.InputOffset()) - c.lead }

// peek returns the kind of the next token, or 0 after a failure.
func (c *cursor) peek() jsontext.Kind {
	if c.err != nil {
		return 0
	}
	kind := c.decoder.PeekKind()
	if kind == 0 {
		c.step()
	}
	return kind
}

// step consumes one token, such as a bracket.
func (c *cursor) step() {
	if _, err := c.decoder.ReadToken(); err != nil {
		c.malformed(err)
	}
}

// more reports whether the open object or array goes on, and else passes its end.
func (c *cursor) more() bool {
	kind := c.peek()
	if kind == '}' || kind == ']' {
		c.step()
		return false
	}
	return kind != 0
}

// value returns the next value as the file has it.
func (c *cursor) value() []byte {
	value, err := c.decoder.ReadValue()
	if err != nil {
		c.malformed(err)
		return []byte(`""`)
	}
	end := c.offset()
	c.from = end - len(value)
	return c.Data[c.from:end]
}

// text returns the content of the next string, which lasts until the next call.
func (c *cursor) text() []byte {
	quoted := c.value()
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	c.scratch, _ = jsontext.AppendUnquote(c.scratch[:0], quoted)
	return c.scratch
}

func (c *cursor) failf(offset int, format string, args ...any) {
	if c.err == nil {
		c.err = c.Errorf(offset, format, args...)
	}
}

// misfitf sets misfit, for the last value.
func (c *cursor) misfitf(format string, args ...any) {
	if c.misfit == nil {
		c.misfit = c.Errorf(c.from, format, args...)
	}
}

var errCutOff = errors.New("the JSON is cut off")

func (c *cursor) malformed(err error) {
	at := c.offset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		at = int(syntax.ByteOffset) - c.lead
		err = syntax.Err
	}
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

// rowNote names the open row's line if an offset lies in a later one.
func (c *cursor) rowNote(offset int) string {
	if c.row < 0 || c.LineAt(c.row) == c.LineAt(offset) {
		return ""
	}
	return fmt.Sprintf(", in the row that starts in line %d", c.LineAt(c.row))
}

// ahead returns the offset of the next token.
func (c *cursor) ahead() int {
	at := c.offset()
	for at < len(c.Data) && (c.Data[at] <= ' ' || c.Data[at] == ',') {
		at++
	}
	return at
}

// nextRow passes what lies around the rows, and reports whether one comes next.
func (c *cursor) nextRow() bool {
	path := c.options.Rows
	c.row = -1
	for c.err == nil && len(bytes.TrimLeft(c.Data[c.offset():], spaces)) > 0 {
		depth := c.decoder.StackDepth()
		switch {
		case !c.more():
			if depth == 1 && len(path) > 0 && !c.found {
				c.failf(c.offset(), "the object that ends here has no %q; change `rows`", strings.Join(path, "."))
			}
		case depth > len(path) || len(path) == 0 && c.peek() != '[':
			return c.startRow()
		case depth == 0:
			c.found = false
			c.enter(depth)
		case string(c.text()) == path[depth-1]:
			c.enter(depth)
		default:
			c.value()
		}
	}
	return false
}

func (c *cursor) startRow() bool {
	c.row = c.ahead()
	if c.peek() != '{' && !c.options.Raw {
		value := c.value()
		c.failf(c.row, "a row must be an object, not %.40s; %s", appendCompact(nil, value), rawAdvice)
	}
	return c.err == nil
}

// enter opens the next of the objects that lead to the rows, or their array.
func (c *cursor) enter(depth int) {
	last := depth == len(c.options.Rows)
	kind := c.peek()
	switch {
	case last && (kind == '[' || kind == 'n'):
		c.found = true
		c.step()
	case !last && kind == '{':
		c.step()
	default:
		c.failf(c.ahead(), "%q does not lead to an array here; change `rows`", strings.Join(c.options.Rows, "."))
	}
}
