package csv

import (
	"encoding/binary"
	"math/bits"
)

// blockSize is how many bytes are indexed at a time, with a bit for each.
const blockSize = 64

// Where blocks have fewer than usuallyFew stops on average, nearly all have at most fewStops.
const fewStops, usuallyFew = 8, 6

// index is the fast path for splitting text that starts at a row. It finds delimiters and line feeds with bit masks, on
// the assumption that every quote opens or closes a cell, and sets odd if that was wrong.
type index struct {
	delimiter byte
	// quotes has all bits set, or none if a quote is an ordinary character.
	quotes uint64
	// few is 0 or fewStops. The vector code writes the stops of a block that has at most so many one by one.
	few int

	// stops counts the delimiters and line feeds outside quotes, and lines the line feeds alone.
	stops, lines int
	// odd is not 0 if some quote is in the middle of a cell or beside padding, or a carriage return is a line break alone.
	odd uint64
}

// scanWords indexes whole blocks, of which the first is at the offset base. Stop i ends spans[i] and starts
// spans[i+1]. There must be a span for each byte and a block's more, and those past the last stop mean nothing.
func (x *index) scanWords(text []byte, base int, spans []span) {
	x.stops = 0
	x.lines = 0
	x.odd = 0
	// These carry a block's last bit into the next.
	var wasInside, wasClosing, wasReturn uint64
	couldOpen := uint64(1)
	for ; len(text) >= blockSize; text, base = text[blockSize:], base+blockSize {
		var delimiters, feeds, returns, quotes uint64
		for at := 0; at < blockSize; at += 8 {
			word := binary.LittleEndian.Uint64(text[at:])
			delimiters, feeds = delimiters>>8|equalBytes(word, x.delimiter), feeds>>8|equalBytes(word, '\n')
			returns, quotes = returns>>8|equalBytes(word, '\r'), quotes>>8|equalBytes(word, '"')
		}
		quotes &= x.quotes
		inside := runningParity(quotes) ^ wasInside
		feeds, returns = feeds&^inside, returns&^inside
		stops := delimiters&^inside | feeds
		closing := quotes &^ inside

		x.odd |= quotes & inside &^ ((stops|closing)<<1 | couldOpen)
		x.odd |= (closing<<1 | wasClosing) &^ (stops | quotes | returns)
		x.odd |= (returns<<1 | wasReturn) &^ feeds
		wasInside = -(inside >> 63)
		wasClosing = closing >> 63
		wasReturn = returns >> 63
		couldOpen = (stops | closing) >> 63

		x.lines += bits.OnesCount64(feeds)
		n := x.stops
		for ; stops != 0; stops, n = stops&(stops-1), n+1 {
			at := int32(base + bits.TrailingZeros64(stops))
			spans[n].to, spans[n+1].from = at, at+1
		}
		x.stops = n
	}
}

// equalBytes sets bit 56+i if byte i of word is c.
func equalBytes(word uint64, c byte) uint64 {
	word ^= lowBits * uint64(c)
	zero := ^(word&^highBits + (highBits - lowBits) | word) & highBits
	return zero * 0x0002040810204081 & (0xff << 56)
}

// runningParity sets each bit at or below which an odd number are set.
func runningParity(mask uint64) uint64 {
	for shift := 1; shift < 64; shift *= 2 {
		mask ^= mask << shift
	}
	return mask
}
