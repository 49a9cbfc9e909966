package json

import (
	"strings"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
)

// wrapping is a cursor's place in what lies around the rows: the objects that Options.Rows leads through, and an array.
type wrapping struct {
	// depth counts those that are open, and empty says that the innermost has had no member yet.
	depth int
	empty bool
	// found says that the open top-level object has the key of the rows.
	found bool
}

// nextRow passes what lies around the rows, and reports whether one comes next.
func (c *cursor) nextRow() bool {
	path := c.options.Rows
	c.row = -1
	for c.err == nil && jsonscan.Space(c.Data, c.at) < len(c.Data) {
		switch {
		case !c.nextInWrapping():
		case c.depth > len(path) || len(path) == 0 && c.peek() != '[':
			return c.startRow()
		case c.depth == 0:
			c.found = false
			c.enter(c.at)
		default:
			if key, ok := c.key(); ok && string(key) == path[c.depth-1] {
				c.enter(c.from)
			} else if ok {
				c.value(0)
			}
		}
	}
	return false
}

// nextInWrapping moves to the next member or top-level value, or else passes a closing bracket.
func (c *cursor) nextInWrapping() bool {
	path := c.options.Rows
	if c.depth == 0 {
		return c.advance(jsonscan.Space(c.Data, c.at))
	}
	closing := byte('}')
	if c.depth > len(path) {
		closing = ']'
	}
	next, more := jsonscan.Next(c.Data, c.at, closing, c.empty)
	if more && next == len(c.Data) {
		next = jsonscan.Malformed
	}
	if !c.advance(next) {
		return false
	}
	c.empty = false
	if !more {
		c.depth--
		if c.depth == 0 && len(path) > 0 && !c.found {
			c.failf(c.at, "the object that ends here has no %q; change `rows`", strings.Join(path, "."))
		}
	}
	return more
}

func (c *cursor) startRow() bool {
	c.row = c.at
	if c.peek() != '{' && !c.options.Raw {
		value := c.value(0)
		c.failf(c.row, "a row must be an object, not %.40s; %s", jsonscan.AppendCompact(nil, value), rawAdvice)
	}
	return c.err == nil
}

// enter opens the next of the objects that lead to the rows, or their array. An error names the line of an offset.
func (c *cursor) enter(offset int) {
	last := c.depth == len(c.options.Rows)
	switch first := c.peek(); {
	case last && first == 'n':
		c.found = true
		c.value(0)
	case last && first == '[', !last && first == '{':
		c.found = c.found || last
		c.at++
		c.depth++
		c.empty = true
	default:
		if strings.IndexByte(`{["-0123456789tfn`, first) < 0 {
			c.value(0) // A syntax error comes first.
		}
		c.failf(offset, "%q does not lead to an array here; change `rows`", strings.Join(c.options.Rows, "."))
	}
}
