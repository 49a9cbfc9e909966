package hashtable

import (
	"math/bits"
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// A dense index may always have freeBits bits, which take 1.5 MB, or bitsPerKey bits for each row, which stay
	// within IndexRowBytes.
	freeBits, bitsPerKey = 8 << 20, 64
	// If it is granted the memory, it may have up to mostBitsPerKey bits for each row. Clearing that many takes about
	// as long as hashing and inserting the row would.
	mostBitsPerKey = 256
	// If the keys' range is at most directSpread for each row, every value in it has a chain. That stays within IndexRowBytes.
	directSpread = 4
	// Indexing mostDense rows takes up to a second, for which a run that is cancelled must wait.
	mostDense = 32 << 20
)

// dense indexes a single key of integers that lie close together, without hashing. It is a bitmap over their range. A
// key's rank, which is the count of set bits before its own, is the number of its chain of rows. If the keys lie very
// close, its place in the range is.
type dense struct {
	least int64
	// bits ends with a word of zeros, to which all keys outside the range are mapped. before counts the set bits before
	// each word, and is nil if chains are not numbered by rank.
	bits   []uint64
	before []int32
	// first holds the first row of each chain, and next the row after each row, both as a row plus one, or 0 for none.
	// next is nil if no key repeats.
	first, next []int32
}

// NewDenseIndex returns an index that needs no Insert and no hashes, or nil if the keys do not allow one. If its bitmap
// would exceed both freeBits and IndexRowBytes for each row, it first asks grant for the memory. It can take longer than a
// piece of work may.
func NewDenseIndex(keys []*vec.Vector, grant func(bytes int) bool) *Index {
	if len(keys) != 1 || len(keys[0].Ints) == 0 || len(keys[0].Ints) > mostDense || slices.Contains(keys[0].Nulls, true) {
		return nil
	}
	values := keys[0].Ints
	least := slices.Min(values)
	width := uint64(slices.Max(values) - least)
	if n := uint64(len(values)); width > max(freeBits, bitsPerKey*n) && (width > mostBitsPerKey*n || !grant(int(width/64*(8+4)))) {
		return nil
	}
	d := &dense{least: least, bits: make([]uint64, width/64+2)}
	for _, value := range values {
		at := uint64(value - least)
		d.bits[at/64] |= 1 << (at % 64)
	}
	distinct := 0
	for _, word := range d.bits {
		distinct += bits.OnesCount64(word)
	}
	if width < directSpread*uint64(len(values)) {
		// One more chain, which stays empty, serves all keys outside the range.
		d.first = make([]int32, width+2)
	} else {
		d.first = make([]int32, distinct)
		d.before = make([]int32, len(d.bits))
		for i, word := range d.bits[:len(d.bits)-1] {
			d.before[i+1] = d.before[i] + int32(bits.OnesCount64(word))
		}
	}
	if distinct < len(values) {
		d.next = make([]int32, len(values))
	}
	for row, value := range values {
		first := &d.first[d.chainOf(value)]
		if d.next != nil {
			d.next[row] = *first
		}
		*first = int32(row + 1)
	}
	return &Index{keys: keys, dense: d}
}

func (d *dense) chainOf(member int64) int {
	at := uint64(member - d.least)
	if d.before == nil {
		return int(at)
	}
	return int(d.before[at/64]) + bits.OnesCount64(d.bits[at/64]&(1<<(at%64)-1))
}

// among returns the rows of key whose values are in the index.
func (d *dense) among(key *vec.Vector, scratch []int32) []int32 {
	rows := vec.Resize(scratch, key.Len)
	words := d.bits
	least := d.least
	n := 0
	for i, value := range key.Ints {
		at := uint64(value - least)
		rows[n] = int32(i)
		n += int(words[min(at/64, uint64(len(words)-1))] >> (at % 64) & 1)
	}
	if key.Nulls == nil {
		return rows[:n]
	}
	return slices.DeleteFunc(rows[:n], func(row int32) bool { return key.Nulls[row] })
}

func (c *Cursor) startDense(key *vec.Vector) {
	d := c.index.dense
	if d.before == nil && key.Nulls == nil {
		c.startDirect(key.Ints)
		return
	}
	c.rows = d.among(key, c.rows)
	c.chains = vec.Resize(c.chains, len(c.rows))
	for i, row := range c.rows {
		c.chains[i] = d.first[d.chainOf(key.Ints[row])]
	}
}

// startDirect needs no bitmap, since each key is the number of its chain.
func (c *Cursor) startDirect(keys []int64) {
	first := c.index.dense.first
	least := c.index.dense.least
	chains := vec.Resize(c.chains, len(keys))
	for i, key := range keys {
		chains[i] = first[min(uint64(key-least), uint64(len(first)-1))]
	}
	c.keepChained(chains)
}

// single is Next for a dense index in which no key repeats, so that each chain is one row.
func (c *Cursor) single(limit int) (left, right []int32) {
	from := c.at
	c.at = min(from+limit, len(c.rows))
	right = c.chains[from:c.at]
	for i := range right {
		right[i]--
	}
	return c.rows[from:c.at], right
}
