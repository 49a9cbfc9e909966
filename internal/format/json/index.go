package json

import (
	"encoding/binary"
	"math"
)

// An index lists where the rows of a chunk start, and the value of each of their members. Examining a chunk makes one on
// the way, and a Reader that is given it goes straight to the values that it wants.
//
// An entry has two 16-bit numbers: how far it lies after the entry before, and what is there. That is a member's place
// among the chunk's own keys, in the order in which they first appear, or else one of these.
const (
	// rowStart is a row's opening bracket.
	rowStart = math.MaxUint16 - iota
	// newKey is the first occurrence of a key.
	newKey
	// filler only bridges a distance that is too long for one entry.
	filler

	entrySize = 4
)

// indexer makes an index.
type indexer struct {
	entries []byte
	// at is the offset of the last entry, and keys counts those that are newKey.
	at, keys int
}

func (x *indexer) add(offset, what int) {
	for ; offset-x.at > math.MaxUint16; x.at += math.MaxUint16 {
		x.entries = binary.LittleEndian.AppendUint32(x.entries, filler<<16|math.MaxUint16)
	}
	x.entries = binary.LittleEndian.AppendUint32(x.entries, uint32(what<<16|(offset-x.at)))
	x.at = offset
}

// addMember adds the member whose value a cursor has reached.
func (x *indexer) addMember(c *cursor, place int) {
	if place == x.keys {
		x.add(c.from, newKey)
		x.keys++
	}
	x.add(c.at, place)
}

// index returns nil if the chunk has too many keys to have one.
func (x *indexer) index() []byte {
	if x.keys > filler {
		return nil
	}
	return x.entries
}

// indexReader follows an index.
type indexReader struct {
	entries []byte
	at      int
	// builders has one for each of the chunk's keys so far, which is nil unless it is read.
	builders []*builder
}

// appendIndexedRow is appendRow for the row that the index comes to next. It leaves the cursor at the one after.
func (r *Reader) appendIndexedRow(row int) {
	c, x := r.cursor, &r.index
	c.row = -1
	for entries, at := x.entries, x.at; len(entries) >= entrySize; entries = entries[entrySize:] {
		entry := binary.LittleEndian.Uint32(entries)
		at += int(uint16(entry))
		switch what := int(entry >> 16); {
		case what < len(x.builders):
			if b := x.builders[what]; b != nil {
				c.at = at
				r.appendValue(b, row)
			}
		case what == rowStart && c.row < 0:
			c.row = at
		case what == rowStart:
			x.entries, x.at = entries, at-int(uint16(entry))
			c.at = at
			return
		case what == newKey:
			c.at = at
			place := r.find(c.text())
			if place == unknownKey {
				return
			}
			x.builders = append(x.builders, r.byKey[place])
		}
	}
	c.at = len(c.Data)
}
