package rowsort

import (
	"cmp"

	"github.com/reprise-flow/reprise/internal/vec"
)

const prefixSize = 16

// prefix is the first bytes of a normalized key, so that most comparisons touch nothing else.
type prefix struct{ high, low uint64 }

func prefixOf(key []byte) prefix { return prefix{textWord(key, 0), textWord(key, wordBytes)} }

// greatest is above the prefix of every key, since a key begins with a mark. The zero prefix is at or below every one.
var greatest = prefix{high: 1 << 63}

func (p prefix) compare(other prefix) int {
	if p.high != other.high {
		return cmp.Compare(p.high, other.high)
	}
	return cmp.Compare(p.low, other.low)
}

// precedes returns 1 if p is less than other, and else 0, without a branch.
func (p prefix) precedes(other prefix) int { return int(entry(p).below(entry(other))) }

// mark returns a prefix's first byte.
func (p prefix) mark() uint64 { return p.high >> 56 }

// number returns the eight bytes after the mark, which are all of an int or a double.
func (p prefix) number() uint64 { return p.high<<8 | p.low>>56 }

// prefixEncoder gives the prefixes of single keys.
type prefixEncoder struct {
	encoded []byte
	words   []uint64
}

func (e *prefixEncoder) at(key Key, row int) prefix {
	e.encoded = key.encode(e.encoded[:0], row, prefixSize)
	return prefixOf(e.encoded)
}

// all returns the prefixes of n rows. It reuses scratch.
func (e *prefixEncoder) all(key Key, n int, scratch []prefix) []prefix {
	prefixes, o := vec.Resize(scratch, n), key.order()
	if o.layout != vec.LayoutInts && o.layout != vec.LayoutFloats {
		for row := range prefixes {
			prefixes[row] = e.at(key, row)
		}
		return prefixes
	}
	e.words = o.numbers(key.Values, e.words)
	flip := o.flip()
	for row, word := range e.words[:n] {
		prefixes[row] = prefix{markValue<<56 | (word^flip)>>8, (word ^ flip) << 56}
	}
	for row, null := range key.Values.Nulls {
		if null {
			prefixes[row] = e.at(key, row)
		}
	}
	return prefixes
}

// limit returns the prefix of a value in ascending order or, if there are no values, the prefix that stands for no limit.
func (e *prefixEncoder) limit(values *vec.Vector, row int, none prefix) prefix {
	if values == nil {
		return none
	}
	return e.at(Key{Values: values}, row)
}
