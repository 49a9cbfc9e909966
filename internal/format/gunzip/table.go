package gunzip

import "math/bits"

const (
	maxCodeLength = 15
	// These are how many bits select an entry of a table's first level. Longer codes go on in a second.
	symbolBits, distanceBits, lengthBits = 11, 8, 7
	// tableSize is a power of two that has room for both levels of any code.
	tableSize = 1 << 13

	endOfBlock               = 256
	maxSymbols, maxDistances = 286, 30
)

// entry says what a code stands for. Its low byte is how many bits to take, the next four bits are how many of those are
// the code's own, and its high half is a value to which the others are added.
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	// isLink leads to the second level. Its value is a place in the table, and it has that level's bits as its own.
	isLink
	isEnd
	isInvalid
)

func (e entry) width() uint { return uint(e) & 63 }
func (e entry) own() uint   { return uint(e) >> 8 & 15 }

// value returns the length or the distance, given the bits from the code on.
func (e entry) value(bits uint64) int { return int(e>>16) + int(bits&(1<<e.width()-1)>>e.own()) }

// table decodes a Huffman code by the next bits of the input.
type table [tableSize]entry

// follow returns the entry of the second level, given the bits after those of the first.
func (t *table) follow(link entry, bits uint64) entry {
	return t[(uint64(link>>16)+bits&(1<<link.own()-1))%tableSize]
}

// symbolMeaning returns the entry of a literal, the end of a block or a length, without the bits of its code.
func symbolMeaning(symbol int) entry {
	const shortest, longest = 3, 258
	step := symbol - (endOfBlock + 1)
	switch {
	case symbol < endOfBlock:
		return entry(symbol)<<16 | isLiteral
	case symbol == endOfBlock:
		return isEnd
	case symbol >= maxSymbols:
		return isInvalid
	case symbol == maxSymbols-1:
		return longest << 16
	}
	return stepped(step, 4, shortest)
}

func distanceMeaning(symbol int) entry {
	if symbol >= maxDistances {
		return isInvalid
	}
	return stepped(symbol, 2, 1)
}

// stepped returns the entry for a range of values. The first two groups of ranges have one value each, and in every
// further group the ranges are twice as large as before.
func stepped(step, group, least int) entry {
	if step < group {
		return entry(least+step) << 16
	}
	extra := step/group - 1
	return entry(least+(group+step%group)<<extra)<<16 | entry(extra)
}

// build fills the table for the canonical code whose symbols have these lengths, and reports whether there is one. Only
// a code of no symbols, or of one bit, may leave some bits without a meaning.
func (t *table) build(lengths []uint8, first uint, meaning func(symbol int) entry) bool {
	var counts, next [maxCodeLength + 1]int
	longest := uint(0)
	for _, length := range lengths {
		counts[length]++
		longest = max(longest, uint(length))
	}
	codes := 0
	for length := uint(1); length <= longest; length++ {
		next[length] = codes * 2
		codes = next[length] + counts[length]
	}
	if codes != 1<<longest && (longest > 1 || codes > 1) {
		return false
	}
	for i := range t[:1<<first] {
		t[i] = isInvalid
	}
	used := uint(1) << first
	for symbol, size := range lengths {
		length := uint(size)
		if length == 0 {
			continue
		}
		code := uint(bits.Reverse16(uint16(next[length]))) >> (16 - length)
		next[length]++
		level := t[:1<<first]
		if length > first {
			link := &level[code%(1<<first)]
			if *link == isInvalid {
				*link = entry(used<<16|(longest-first)<<8|first) | isLink
				used += 1 << (longest - first)
			}
			level = t[*link>>16:][:1<<link.own()]
			code >>= first
			length -= first
		}
		e := meaning(symbol) + entry(length<<8|length)
		for ; code < uint(len(level)); code += 1 << length {
			level[code] = e
		}
	}
	return true
}
