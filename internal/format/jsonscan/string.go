package jsonscan

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func load(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// firstMarked returns the place of the lowest byte whose high bit is set.
func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks) / 8 }

// verbatimWords is Verbatim without vector instructions.
func verbatimWords(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		// Flipping one bit makes a quote the lowest character after the controls. A borrow marks only later bytes wrongly.
		word := load(text, at)
		marks := ((word ^ 2*lowBits - '!'*lowBits) | (word ^ '\\'*lowBits - lowBits)) &^ word & highBits
		if marks != 0 {
			return at + firstMarked(marks)
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// String returns the end of the string at an offset, and whether it has any escapes.
func (s Syntax) String(text []byte, at int) (end int, escaped bool) {
	if at >= len(text) || text[at] != '"' {
		return Malformed, false
	}
	for at++; at != Malformed; escaped = true {
		at = Verbatim(text, at)
		if at < len(text) && text[at] == '"' {
			return at + 1, escaped
		}
		at = s.escape(text, at)
	}
	return Malformed, false
}

// escape returns the end of the escape at an offset.
func (s Syntax) escape(text []byte, at int) (end int) {
	if at+2 > len(text) || text[at] != '\\' {
		return Malformed
	}
	switch text[at+1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 2
	}
	first := codeUnit(text[at:])
	switch {
	case first < 0:
		return Malformed
	case s.HalfPairs || !utf16.IsSurrogate(first):
		return at + unitSize
	case utf16.DecodeRune(first, codeUnit(text[at+unitSize:])) == utf8.RuneError:
		return Malformed
	}
	return at + 2*unitSize
}

const unitSize = len(`\u0000`)

// codeUnit reads the escape \uXXXX that text begins with, or returns -1.
func codeUnit(text []byte) rune {
	var unit [2]byte
	if len(text) < unitSize || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], text[2:unitSize]); err != nil {
		return -1
	}
	return rune(binary.BigEndian.Uint16(unit[:]))
}

// StringEnd returns the offset after the string that a quote opens, or else the length. It checks nothing.
func StringEnd(text []byte, open int) int {
	for at := Verbatim(text, open+1); at < len(text); at = Verbatim(text, at+1) {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return len(text)
}
