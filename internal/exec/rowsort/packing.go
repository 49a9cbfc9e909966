package rowsort

import (
	"math"
	"math/bits"

	"github.com/reprise-flow/reprise/internal/vec"
)

const entryBits = 128

// entry is what is sorted in memory: a number of 128 bits. From the top down it has as much of a row's keys as fits, each
// in the fewest bits that tell the column's values apart. Its lowest bits are the row's part and its number in that, so
// no two entries are equal, and those whose keys tie are in the order of the input.
type entry struct{ high, low uint64 }

// below returns 1 if e is less than other, and else 0, without a branch.
func (e entry) below(other entry) uint64 {
	_, borrow := bits.Sub64(e.low, other.low, 0)
	_, borrow = bits.Sub64(e.high, other.high, borrow)
	return borrow
}

// differs reports whether two entries differ in any of the bits that a mask has.
func (e entry) differs(other, mask entry) bool {
	return (e.high^other.high)&mask.high|(e.low^other.low)&mask.low != 0
}

// topBits returns the mask of an entry's n highest bits.
func topBits(n int) entry {
	return entry{^(math.MaxUint64 >> uint(n)), ^(math.MaxUint64 >> uint(max(n-64, 0)))}
}

type fieldKind uint8

const (
	nullField   fieldKind = iota // whether the value is null
	numberField                  // its word, less the least
	textField                    // up to eight of its bytes, from an offset on
	lengthField                  // its length, less the least, which orders texts that differ only in trailing zeros
)

// field is up to 64 bits of an entry.
type field struct {
	kind           fieldKind
	column, offset int
	// A word has base taken from it and is shifted to the top. Of that, the field holds the first width bits, at bit at.
	base             uint64
	shift, width, at int
}

// fieldsOf returns the fields that hold a column's values, or enough of them to fill an entry.
func fieldsOf(o order, e extent) (fields []field) {
	if e.hasNulls && e.hasValues {
		fields = append(fields, field{kind: nullField, shift: 63, width: 1})
	}
	kind := numberField
	if o.isText() {
		kind = lengthField
		for offset := len(e.prefix); offset < min(int(e.most), len(e.prefix)+entryBits/8); offset += wordBytes {
			fields = append(fields, field{kind: textField, offset: offset, width: 8 * min(int(e.most)-offset, wordBytes)})
		}
	}
	if width := bits.Len64(e.most - e.least); width > 0 {
		fields = append(fields, field{kind: kind, base: e.least, shift: 64 - width, width: width})
	}
	return fields
}

// packing is the layout of a table's entries.
type packing struct {
	fields []field
	// decided counts the columns that are whole in an entry. The first n of them take ends[n] bits.
	decided int
	ends    []int
	// An entry's lowest rowBits are its row's number. With the part's they are those of refMask.
	rowBits int
	refMask uint64
}

// newPacking lays out the columns that have extents, for so many parts of at most so many rows.
func newPacking(columns []column, extents []extent, parts, rows int) packing {
	p := packing{ends: []int{0}, rowBits: bits.Len(uint(rows))}
	refBits := p.rowBits + bits.Len(uint(parts))
	p.refMask = 1<<refBits - 1
	at, room := 0, entryBits-refBits
	for c, e := range extents {
		for _, f := range fieldsOf(columns[c].order, e) {
			whole := f.width
			f.column, f.at, f.width = c, at, min(whole, room-at)
			if f.width > 0 {
				p.fields = append(p.fields, f)
			}
			if f.width < whole {
				return p
			}
			at += whole
		}
		p.decided++
		p.ends = append(p.ends, at)
	}
	return p
}

// bare returns a row's entry without its keys.
func (p *packing) bare(part, row int) entry { return entry{low: uint64(part)<<p.rowBits | uint64(row)} }

func (p *packing) ref(e entry) vec.Ref {
	ref, rowBits := e.low&p.refMask, uint(p.rowBits)%64
	return vec.Ref{Part: int32(ref >> rowBits), Row: int32(ref & (1<<rowBits - 1))}
}

// keyMask has the bits of an entry that hold any of its first n columns.
func (p *packing) keyMask(n int) entry {
	if n <= p.decided {
		return topBits(p.ends[n])
	}
	return entry{math.MaxUint64, ^p.refMask}
}

// packer makes entries, a field at a time.
type packer struct{ words, dictionary []uint64 }

// pack fills entries with those of a part's rows, from one on.
func (p *packer) pack(t *table, part, from int, entries []entry) {
	first := t.bare(part, from).low
	for i := range entries {
		entries[i] = entry{low: first + uint64(i)}
	}
	for _, f := range t.fields {
		c := &t.columns[f.column]
		values := c.parts[part]
		if len(entries) < values.Len {
			values = values.Slice(from, from+len(entries))
		}
		p.load(f, c.order, values)
		flip := c.flip()
		if f.kind == nullField {
			flip = 0
		}
		f.store(p.words, flip, entries)
	}
}

// load sets words to the field's for each row.
func (p *packer) load(f field, o order, v *vec.Vector) {
	p.words = vec.Resize(p.words, v.Len)
	switch {
	case f.kind == nullField:
		for i := range p.words {
			p.words[i] = uint64(vec.Bit(v.IsNull(i) != o.nullsFirst))
		}
		return
	case f.kind == numberField:
		o.numbers(v, p.words)
	case hasFewEntries(v):
		p.dictionary = vec.Resize(p.dictionary, len(v.Offsets)-1)
		f.loadTexts(v.Entries(), p.dictionary)
		for i, code := range v.Codes {
			p.words[i] = p.dictionary[code]
		}
	default:
		f.loadTexts(v, p.words)
	}
	for i, null := range v.Nulls {
		if null {
			p.words[i] = f.base
		}
	}
}

func (f field) loadTexts(v *vec.Vector, words []uint64) {
	if f.kind == lengthField {
		for i := range words {
			words[i] = uint64(len(v.At(i)))
		}
		return
	}
	for i := range words {
		words[i] = textWord(v.At(i), f.offset)
	}
}

func (f field) store(words []uint64, flip uint64, entries []entry) {
	entries = entries[:len(words)]
	base, mask, shift, at := f.base, topBits(f.width).high, uint(f.shift)%64, uint(f.at)%64
	if f.at >= 64 {
		for i, word := range words {
			entries[i].low |= ((word-base)<<shift ^ flip) & mask >> at
		}
		return
	}
	for i, word := range words {
		word = ((word-base)<<shift ^ flip) & mask
		entries[i].high |= word >> at
		entries[i].low |= word << 1 << (63 - at)
	}
}
