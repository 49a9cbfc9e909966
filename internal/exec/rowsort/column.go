package rowsort

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

const wordBytes = 8

// order says how the values of a sort key, or of a column that breaks ties, compare.
type order struct {
	layout                 vec.Layout
	descending, nullsFirst bool
	// signedZeros puts -0 before 0. In a sort key they are equal.
	signedZeros bool
}

func (k Key) order() order {
	return order{layout: k.Values.Type.Layout(), descending: k.Descending, nullsFirst: k.NullsFirst}
}

// isNumber reports whether each value maps to one unsigned word that compares as it does.
func (o order) isNumber() bool {
	return o.layout == vec.LayoutInts || o.layout == vec.LayoutFloats || o.layout == vec.LayoutBools
}

func (o order) isText() bool { return o.layout == vec.LayoutBytes }

// flip returns what a word is XORed with to follow the direction.
func (o order) flip() uint64 { return -uint64(vec.Bit(o.descending)) }

// sign returns what a comparison is multiplied by to follow the direction.
func (o order) sign() int { return 1 - 2*vec.Bit(o.descending) }

// number returns the word of a row, in ascending order. That of a null means nothing.
func (o order) number(v *vec.Vector, row int) uint64 {
	switch o.layout {
	case vec.LayoutInts:
		return uint64(v.Ints[row]) ^ signBit
	case vec.LayoutFloats:
		return floatWord(v.Floats[row], o.signedZeros)
	}
	return uint64(vec.Bit(v.Bools[row]))
}

// numbers is number for all rows. It reuses scratch.
func (o order) numbers(v *vec.Vector, scratch []uint64) []uint64 {
	words := vec.Resize(scratch, v.Len)
	switch o.layout {
	case vec.LayoutInts:
		for i, value := range v.Ints[:len(words)] {
			words[i] = uint64(value) ^ signBit
		}
	case vec.LayoutFloats:
		for i, value := range v.Floats[:len(words)] {
			words[i] = floatWord(value, o.signedZeros)
		}
	default:
		for i := range words {
			words[i] = o.number(v, i)
		}
	}
	return words
}

func floatWord(f float64, signedZeros bool) uint64 {
	if f == 0 && !signedZeros {
		f = 0
	}
	return uint64(vec.FloatRank(f)) ^ signBit
}

// textWord returns eight bytes of a text from an offset on, with zeros past its end.
func textWord(text []byte, offset int) uint64 {
	left := len(text) - offset
	if left <= 0 {
		return 0
	}
	// The bytes after a text are nearly always those of the next, so they can be read and then masked.
	if cap(text)-offset >= wordBytes {
		return binary.BigEndian.Uint64(text[offset:offset+wordBytes]) &^ (math.MaxUint64 >> (8 * uint(left)))
	}
	var padded [wordBytes]byte
	copy(padded[:], text[offset:])
	return binary.BigEndian.Uint64(padded[:])
}

// commonLength returns how many leading bytes two texts share.
func commonLength(a, b []byte) int {
	if bytes.HasPrefix(b, a) {
		return len(a)
	}
	n := 0
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// hasFewEntries reports whether it is quicker to go through a text vector's dictionary than through its rows.
func hasFewEntries(v *vec.Vector) bool { return v.Codes != nil && len(v.Offsets) <= v.Len }

// column is a sort key, or a column that breaks ties, with a vector for each part of a table.
type column struct {
	order
	parts []*vec.Vector
}

func (c *column) compare(a, b vec.Ref) int {
	x, i, y, j := c.parts[a.Part], int(a.Row), c.parts[b.Part], int(b.Row)
	if nullX, nullY := x.IsNull(i), y.IsNull(j); nullX || nullY {
		return (vec.Bit(nullX) - vec.Bit(nullY)) * (1 - 2*vec.Bit(c.nullsFirst))
	}
	var sign int
	switch {
	case c.isNumber():
		p, q := c.number(x, i), c.number(y, j)
		sign = vec.Bit(p > q) - vec.Bit(p < q)
	case c.isText():
		sign = bytes.Compare(x.At(i), y.At(j))
	default:
		sign = vec.Compare(x, i, y, j)
	}
	return sign * c.sign()
}

// longestPrefix is the most bytes of an extent's prefix.
const longestPrefix = 4 << 10

// extent bounds the values of a column, so that they can be packed into few bits.
type extent struct {
	hasValues, hasNulls bool
	// least and most bound the words of numbers, or the lengths of texts.
	least, most uint64
	// prefix is what every text begins with.
	prefix []byte
}

// add widens the extent to take in a vector of numbers or of text. It reuses scratch, and returns it.
func (e *extent) add(o order, v *vec.Vector, scratch []uint64) []uint64 {
	e.hasNulls = e.hasNulls || slices.Contains(v.Nulls, true)
	if o.isText() {
		e.addTexts(v)
		return scratch
	}
	words := o.numbers(v, scratch)
	least, most := uint64(math.MaxUint64), uint64(0)
	for i, word := range words {
		if !v.IsNull(i) {
			least, most = min(least, word), max(most, word)
		}
	}
	e.merge(extent{hasValues: least <= most, least: least, most: most})
	return words
}

func (e *extent) addTexts(v *vec.Vector) {
	if hasFewEntries(v) {
		v = v.Entries()
	}
	own := extent{least: math.MaxUint64}
	for i := range v.Len {
		if v.IsNull(i) {
			continue
		}
		text := v.At(i)
		if !own.hasValues {
			own.hasValues = true
			own.prefix = text[:min(len(text), longestPrefix)]
		} else if len(own.prefix) > 0 {
			own.prefix = own.prefix[:commonLength(own.prefix, text)]
		}
		own.least, own.most = min(own.least, uint64(len(text))), max(own.most, uint64(len(text)))
	}
	e.merge(own)
}

func (e *extent) merge(other extent) {
	e.hasNulls = e.hasNulls || other.hasNulls
	switch {
	case !other.hasValues:
	case e.hasValues:
		e.least, e.most = min(e.least, other.least), max(e.most, other.most)
		e.prefix = e.prefix[:commonLength(e.prefix, other.prefix)]
	default:
		*e = extent{hasValues: true, hasNulls: e.hasNulls, least: other.least, most: other.most, prefix: bytes.Clone(other.prefix)}
	}
}
