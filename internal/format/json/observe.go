package json

import (
	"github.com/reprise-flow/reprise/internal/format/jsonscan"
	"github.com/reprise-flow/reprise/internal/vec"
)

// observe adds the next value to s, which lies inside so many lists and structs of its column. For a row that is -1.
func (t *tree) observe(c *cursor, s *Shape, depth int) {
	switch first := c.peek(); first {
	case '{', '[':
		t.observeNested(c, s, first == '{', depth)
	case '"':
		if text := c.text(); !s.Traits.has(word) {
			s.addString(text, c.options.TimeTypes)
		}
	case 't', 'f':
		s.Traits |= boolean
		c.value(0)
	case 'n':
		c.value(0)
	default:
		if size := jsonscan.ShortWhole(c.Data, c.at); size > 0 {
			s.Traits |= whole
			s.Before = max(s.Before, size)
			c.at += size
		} else if n, size := c.plain(); size > 0 && s.addPlain(n, firstDigit(c.Data[c.at:])) {
			c.at += size
		} else if number := c.value(0); c.err == nil {
			s.addNumber(number)
		}
	}
}

func (t *tree) observeNested(c *cursor, s *Shape, isObject bool, depth int) {
	if isObject {
		s.Traits |= object
	} else {
		s.Traits |= array
	}
	if s.opaque() || depth == vec.MaxDepth {
		c.value(depth + 1)
		if s.TooDeep == 0 && depth == vec.MaxDepth {
			s.TooDeep = c.LineAt(c.from)
		}
		return
	}
	if isObject {
		t.observeMembers(c, s, depth)
		return
	}
	element := s.element()
	for more := c.element(true); more; more = c.element(false) {
		t.observe(c, element, depth+1)
	}
}

func (t *tree) observeMembers(c *cursor, s *Shape, depth int) {
	s.Objects++
	i := opening
	find := func(key []byte) int { return t.field(s, key, max(i+1, 0)) }
	for ; ; s.Members++ {
		var more bool
		if i, more = c.member(&s.order, i, find); !more {
			return
		}
		if i == unknownKey {
			c.value(depth + 2)
			continue
		}
		if depth < 0 && t.indexer != nil {
			t.indexer.addMember(c, i)
		}
		f := s.Fields[i]
		if f.holder == s.Objects && f.Repeated == 0 {
			f.Repeated = c.LineAt(c.from)
		}
		f.holder = s.Objects
		t.observe(c, f, depth+1)
	}
}
