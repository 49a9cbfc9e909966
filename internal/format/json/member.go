package json

import (
	"encoding/binary"

	"github.com/reprise-flow/reprise/internal/format/jsonscan"
)

// These stand where a member's place among the fields would.
const (
	opening    = -2 // the object's opening bracket
	unknownKey = -1
)

const headSize = 16

// keyOrder remembers, for the objects in one place, which key last followed each other. Most objects have their keys in
// one order and spelled in one way, so comparing a word or two takes the place of parsing a key and looking it up.
type keyOrder []guess

// guess is the text that last led from the end of one member to the next one's value, such as `, "id": `.
type guess struct {
	text []byte
	// head is the text's first headSize bytes, and mask has the bits of as many as it has.
	head, mask [2]uint64
	// keyAt is the key's offset in the text, and place its place among the fields.
	keyAt, place int
}

func (o *keyOrder) learn(previous int, text []byte, keyAt, place int) {
	for len(*o) <= previous-opening {
		*o = append(*o, guess{head: [2]uint64{1}}) // which matches nothing
	}
	g := &(*o)[previous-opening]
	*g = guess{text: append(g.text[:0], text...), keyAt: keyAt, place: place}
	for i, c := range text[:min(len(text), headSize)] {
		g.head[i/8] |= uint64(c) << (i % 8 * 8)
		g.mask[i/8] |= 0xff << (i % 8 * 8)
	}
}

// member moves to the value of an object's next member, from the previous one or from the opening. It returns the place
// that find gives for the key. If there is no member, it passes the object's end.
func (c *cursor) member(order *keyOrder, previous int, find func(key []byte) int) (place int, more bool) {
	data, at := c.Data, c.at
	if slot := uint(previous - opening); slot < uint(len(*order)) && at < len(data)-headSize {
		g := &(*order)[slot]
		head := (*[headSize]byte)(data[at : at+headSize])
		differs := binary.LittleEndian.Uint64(head[:])&g.mask[0] ^ g.head[0] | (binary.LittleEndian.Uint64(head[8:])&g.mask[1] ^ g.head[1])
		end := at + len(g.text)
		if differs == 0 && end < len(data) && data[end] > ' ' && (len(g.text) <= headSize || string(data[at:end]) == string(g.text)) {
			c.from = at + g.keyAt
			c.at = end
			return g.place, c.err == nil
		}
	}
	if previous != opening && at < len(data) && data[at] == '}' {
		c.at++
		return unknownKey, false
	}
	return c.parseMember(order, previous, find)
}

// parseMember is member without a guess.
func (c *cursor) parseMember(order *keyOrder, previous int, find func(key []byte) int) (place int, more bool) {
	start := c.at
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
