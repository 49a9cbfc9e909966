package untyped

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Each value begins with a tag. Numbers are little-endian. A row is a dict, or a tagNullLike that stands for a table without rows.
const (
	tagNull  = 'n'
	tagTrue  = 't'
	tagFalse = 'f'

	// Eight bytes follow these.
	tagInt         = 'i'
	tagDouble      = 'd'
	tagDate        = 'D'
	tagTimestamp   = 'T'
	tagTimestampTZ = 'Z'
	tagTime        = 'h'

	tagInterval = 'p' // months, days and microseconds follow, in eight bytes each

	// A length of four bytes follows these, and then so many bytes.
	tagText    = 's'
	tagBytes   = 'b'
	tagDecimal = 'c' // its digits, without an exponent
	tagDict    = 'm' // its names, each ended by a zero byte; a value for each comes after them

	tagList     = 'l' // a count of four bytes, and so many values
	tagNullLike = 'z' // a null from a typed column; a value of that type follows
	tagKept     = 'k' // the value that follows is the input's own, given back unchanged
)

var kinds = [256]vec.Kind{
	tagTrue: vec.KindBoolean, tagFalse: vec.KindBoolean, tagInt: vec.KindInt, tagDouble: vec.KindDouble, tagDate: vec.KindDate,
	tagTimestamp: vec.KindTimestamp, tagTimestampTZ: vec.KindTimestampTZ, tagText: vec.KindText, tagBytes: vec.KindBytes,
	tagDecimal: vec.KindDecimal, tagDict: vec.KindStruct, tagList: vec.KindList, tagTime: vec.KindTime, tagInterval: vec.KindInterval,
}

// item is a value without those inside it.
type item struct {
	tag  byte
	data []byte
	// inside counts the values that come next and are part of this one.
	inside int
}

// cursor goes through a row. It checks nothing, since the bridge wrote the row.
type cursor []byte

func (c *cursor) take(n int) (taken []byte) {
	taken, *c = (*c)[:n], (*c)[n:]
	return taken
}

func (c *cursor) count() int { return int(binary.LittleEndian.Uint32(c.take(4))) }

func (c *cursor) next() item {
	it := item{tag: c.take(1)[0]}
	switch it.tag {
	case tagInt, tagDouble, tagDate, tagTimestamp, tagTimestampTZ, tagTime:
		it.data = c.take(8)
	case tagInterval:
		it.data = c.take(3 * 8)
	case tagText, tagBytes, tagDecimal:
		it.data = c.take(c.count())
	case tagDict:
		it.data = c.take(c.count())
		it.inside = bytes.Count(it.data, []byte{0})
	case tagList:
		it.inside = c.count()
	case tagNullLike, tagKept:
		it.inside = 1
	}
	return it
}

// skip passes over a whole value.
func (c *cursor) skip() {
	for left := 1; left > 0; left-- {
		left += c.next().inside
	}
}

func (c *cursor) at(tag byte) bool { return (*c)[0] == tag }

func (it item) bits() uint64 { return binary.LittleEndian.Uint64(it.data) }

// interval returns the value of a tagInterval, whose range the bridge has checked.
func (it item) interval() vec.Wide {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint64(it.data[8*i:])) }
	packed, _ := vec.Period{Months: part(0), Days: part(1), Micros: part(2)}.Pack()
	return packed
}

// namesIn takes the data of a dict.
func namesIn(data string) []string {
	names := strings.Split(data, "\x00")
	return names[:len(names)-1]
}
