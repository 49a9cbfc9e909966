package jsonscan

import "strings"

const (
	// Malformed is returned in place of an offset.
	Malformed = -1
	// MaxDepth is how deep objects and arrays may nest.
	MaxDepth = 10_000
)

// Syntax says what is allowed beside strict JSON.
type Syntax struct {
	// NotFinite allows the numbers NaN and Infinity, which Python writes.
	NotFinite bool
	// HalfPairs allows an escape for half of a surrogate pair.
	HalfPairs bool
}

// Space returns the first offset from at on that is not white space.
func Space(text []byte, at int) int {
	const spaces = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'
	for at < len(text) && text[at] <= ' ' && uint64(spaces)>>text[at]&1 != 0 {
		at++
	}
	return at
}

// Next finds the next member of an object or an array, from the end of the one before or, for the first, of the opening
// bracket. If there is none, it returns the offset after the closing bracket.
func Next(text []byte, at int, closing byte, first bool) (next int, more bool) {
	at = Space(text, at)
	switch {
	case at == len(text):
		return Malformed, false
	case text[at] == closing:
		return at + 1, false
	case first:
		return at, true
	case text[at] == ',':
		return Space(text, at+1), true
	}
	return Malformed, false
}

// Colon returns the offset of a member's value, given the end of its key, which may be Malformed.
func Colon(text []byte, at int) int {
	if at == Malformed {
		return at
	}
	at = Space(text, at)
	if at == len(text) || text[at] != ':' {
		return Malformed
	}
	return Space(text, at+1)
}

// Value returns the end of the value at an offset, which may be Malformed. The value lies inside depth objects and arrays.
func (s Syntax) Value(text []byte, at, depth int) (end int) {
	if uint(at) >= uint(len(text)) {
		return Malformed
	}
	switch text[at] {
	case '"':
		end, _ = s.String(text, at)
		return end
	case '{', '[':
		return s.container(text, at, depth)
	case 't':
		return word(text, at, "true")
	case 'f':
		return word(text, at, "false")
	case 'n':
		return word(text, at, "null")
	}
	if size := ShortWhole(text, at); size > 0 {
		return at + size
	}
	return s.number(text, at)
}

// Closing returns the bracket that closes an opening one.
func Closing(opening byte) byte { return opening + ('}' - '{') }

func (s Syntax) container(text []byte, at, depth int) (end int) {
	if depth >= MaxDepth {
		return Malformed
	}
	closing := Closing(text[at])
	at, more := Next(text, at+1, closing, true)
	for ; more; at, more = Next(text, at, closing, false) {
		if closing == '}' {
			at, _ = s.String(text, at)
			at = Colon(text, at)
		}
		at = s.Value(text, at, depth+1)
		if at == Malformed {
			break
		}
	}
	return at
}

func word(text []byte, at int, wanted string) (end int) {
	end = at + len(wanted)
	if end > len(text) || string(text[at:end]) != wanted {
		return Malformed
	}
	return end
}

// ShortWhole is the fast path for a whole number of up to seven digits, without a sign. It returns how many the value at an
// offset has, or 0 if it may be anything else.
func ShortWhole(text []byte, at int) (size int) {
	if at+8 > len(text) {
		return 0
	}
	word := load(text, at)
	size = firstMarked(nonDigits(word)) % 8
	if next := byte(word >> (8 * size & 63)); next == '.' || next|0x20 == 'e' || byte(word) == '0' && size > 1 {
		return 0
	}
	return size
}

// nonDigits sets the high bit of the first byte that is no digit, and of none before it.
func nonDigits(word uint64) uint64 {
	word ^= '0' * lowBits
	return (word + (0x80-10)*lowBits | word) & highBits
}

func (s Syntax) number(text []byte, at int) (end int) {
	if text[at] == '-' {
		at++
	}
	end = digits(text, at)
	if end == Malformed {
		return s.notFinite(text, at)
	}
	if text[at] == '0' {
		end = at + 1
	}
	if end < len(text) && text[end] == '.' {
		end = digits(text, end+1)
	}
	if uint(end) < uint(len(text)) && text[end]|0x20 == 'e' {
		end++
		if end < len(text) && (text[end] == '-' || text[end] == '+') {
			end++
		}
		end = digits(text, end)
	}
	return end
}

// digits returns the end of one or more digits.
func digits(text []byte, at int) (end int) {
	end = at
	for ; end+8 <= len(text); end += 8 {
		if others := nonDigits(load(text, end)); others != 0 {
			end += firstMarked(others)
			break
		}
	}
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	if end == at {
		return Malformed
	}
	return end
}

// notFinite returns the end of NaN or Infinity, if no other number touches it.
func (s Syntax) notFinite(text []byte, at int) (end int) {
	end = max(word(text, at, "NaN"), word(text, at, "Infinity"))
	if !s.NotFinite || end == Malformed || at > 0 && strings.IndexByte("0123456789Ny", text[at-1]) >= 0 ||
		end < len(text) && strings.IndexByte("0123456789eE", text[end]) >= 0 {
		return Malformed
	}
	return end
}

// AppendCompact appends a value without the spaces between its tokens.
func AppendCompact(dst, value []byte) []byte {
	from := 0
	for at := 0; at < len(value); at++ {
		if value[at] == '"' {
			at = StringEnd(value, at) - 1
		} else if value[at] <= ' ' {
			dst = append(dst, value[from:at]...)
			from = at + 1
		}
	}
	return append(dst, value[from:]...)
}
