package json

import (
	"bytes"
	"encoding/binary"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
)

// These stand where a member's place among the fields would.
const (
	opening    = -2 // the object's opening bracket
	unknownKey = -1
)

// keyOrder remembers, for the objects in one place, which key last followed each other. Most objects have their keys in
// one order and spelled in one way, so comparing a word or two takes the place of parsing a key and looking it up.
type keyOrder []guess

// guess is the text that last led from the end of one member to the next one's value, such as `, "id": `.
type guess struct {
	text []byte
	// head is the text's first eight bytes under a mask, and tail its last eight if it has more.
	head, mask, tail uint64
	// keyAt is the key's offset in the text, and place its place among the fields.
	keyAt, place int
}

func (g *guess) matches(text []byte) bool {
	size := len(g.text)
	if size == 0 || len(text) < size+8 || binary.LittleEndian.Uint64(text)&g.mask != g.head {
		return false
	}
	return size <= 8 || binary.LittleEndian.Uint64(text[size-8:]) == g.tail && (size <= 16 || bytes.Equal(text[:size], g.text))
}

func (o *keyOrder) learn(previous int, text []byte, keyAt, place int) {
	for len(*o) <= previous-opening {
		*o = append(*o, guess{})
	}
	g := &(*o)[previous-opening]
	var head [8]byte
	copy(head[:], text)
	*g = guess{text: append(g.text[:0], text...), keyAt: keyAt, place: place}
	g.head = binary.LittleEndian.Uint64(head[:])
	g.mask = uint64(1)<<(8*len(text)) - 1
	if len(text) > 8 {
		g.tail = binary.LittleEndian.Uint64(text[len(text)-8:])
	}
}

// member moves to the value of an object's next member, from the previous one or from the opening. It returns the place
// that find gives for the key. If there is no member, it passes the object's end.
func (c *cursor) member(order *keyOrder, previous int, find func(key []byte) int) (place int, more bool) {
	start := c.at
	if slot := previous - opening; slot < len(*order) {
		if g := &(*order)[slot]; g.matches(c.Data[start:]) {
			c.from = start + g.keyAt
			c.at = jsonscan.Space(c.Data, start+len(g.text))
			return g.place, c.err == nil
		}
	}
	at := start
	if previous == opening {
		at++
	}
	next, more := jsonscan.Next(c.Data, at, '}', previous == opening)
	if !c.advance(next) || !more {
		return unknownKey, false
	}
	key, ok := c.key()
	if !ok {
		return unknownKey, false
	}
	place = find(key)
	if place != unknownKey {
		order.learn(previous, c.Data[start:c.at], c.from-start, place)
	}
	return place, true
}
