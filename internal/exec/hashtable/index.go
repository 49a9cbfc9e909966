package hashtable

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Index finds the rows of a join's table that have a key. A key with a null matches nothing.
type Index struct {
	keys []*vec.Vector
	// heads has an element for each bucket. Its high 32 bits are a Bloom filter of the hashes in the bucket's chain,
	// and its low 32 bits are the chain's first row plus one. The filter rejects most keys without a match before the
	// chain is read.
	heads []uint64
	links []link
	// dense, if it is not nil, is used instead of heads and links.
	dense *dense
}

// Hashed reports whether this is a hash index, which needs calls to Insert, and hashes to be probed with. A dense index
// needs neither.
func (x *Index) Hashed() bool { return x.dense == nil }

func (x *Index) unique() bool { return x.dense != nil && x.dense.next == nil }

// IndexRowBytes is the most that an index takes for each row, unless it was granted more.
const IndexRowBytes = 24

type link struct {
	tag  uint32
	next int32 // a row plus one, or 0
}

// NewIndex returns an index over n rows, at most MaxRows, all of which must be inserted before it is probed.
func NewIndex(keys []*vec.Vector, n int) *Index {
	return &Index{keys: keys, heads: make([]uint64, 1<<bits.Len(uint(n))), links: make([]link, n)}
}

func filterBits(hash uint64) uint64 { return 1<<(32+hash>>59) | 1<<(32+hash>>54&31) }

// Insert adds the rows that begin at from and have these hashes. Several goroutines may insert different rows at once.
func (x *Index) Insert(from int, hashes []uint64) {
	mask := uint64(len(x.heads) - 1)
	nullable := slices.DeleteFunc(slices.Clone(x.keys), func(v *vec.Vector) bool { return v.Nulls == nil })
rows:
	for i, hash := range hashes {
		row := from + i
		for _, key := range nullable {
			if key.Nulls[row] {
				continue rows
			}
		}
		for head := &x.heads[hash&mask]; ; {
			old := atomic.LoadUint64(head)
			x.links[row] = link{tag: uint32(hash >> 32), next: int32(old)}
			if atomic.CompareAndSwapUint64(head, old, old>>32<<32|filterBits(hash)|uint64(row+1)) {
				break
			}
		}
	}
}

// Likely returns the rows, of a batch with these keys and hashes, that may have a match. It never leaves out one that
// has.
func (x *Index) Likely(keys []*vec.Vector, hashes []uint64, scratch []int32) []int32 {
	if x.dense != nil {
		return x.dense.among(keys[0], scratch)
	}
	rows := x.chains(hashes, scratch)
	n := 0
	for i, chain := range rows {
		rows[n] = int32(i)
		n += vec.Bit(chain != 0)
	}
	return rows[:n]
}

// chains returns, for each hash, its chain's first row plus one, or 0 if the Bloom filter rejects it. Rejected rows are
// not compacted away here: if the address of a store depended on what was loaded, the cache misses could not overlap.
func (x *Index) chains(hashes []uint64, scratch []int32) []int32 {
	chains := vec.Resize(scratch, len(hashes))
	heads := x.heads
	mask := uint64(len(x.heads) - 1)
	for i, hash := range hashes {
		head := heads[hash&mask]
		wanted := filterBits(hash)
		chains[i] = int32(head) & -int32(vec.Bit(head&wanted == wanted))
	}
	return chains
}

// Cursor walks the matches of one batch, a bounded number at a time.
type Cursor struct {
	index  *Index
	keys   []*vec.Vector
	hashes []uint64
	// rows are the batch's rows that passed the Bloom filter, and chains[i] is how far the walk for rows[i] has come.
	// The rows before index at are finished.
	rows, chains []int32
	at           int
	// shuffled says that rows is no longer in ascending order.
	shuffled bool

	left, right, wrong []int32
	// warmth is never read. Writing it keeps the compiler from removing the loads that fill the cache.
	warmth int32
}

// Start begins on a batch with these keys and hashes, which must stay unchanged until it is done.
func (c *Cursor) Start(index *Index, keys []*vec.Vector, hashes []uint64) {
	c.index = index
	c.keys = keys
	c.hashes = hashes
	c.at = 0
	c.shuffled = false
	if index.dense != nil {
		c.startDense(keys[0])
		return
	}
	c.keepChained(index.chains(hashes, c.chains))
	if links := index.links; len(links) > cachedSlots {
		// Prefetch the first two links of each chain. These loads overlap, whereas in a walk each would wait for the
		// one before.
		var warmth int32
		for _, chain := range c.chains {
			warmth += links[max(links[chain-1].next, 1)-1].next
		}
		c.warmth = warmth
	}
}

// keepChained sets the cursor to those of the batch's rows that have a chain, given one or 0 for each.
func (c *Cursor) keepChained(chains []int32) {
	rows := vec.Resize(c.rows, len(chains))
	n := 0
	for i, chain := range chains {
		rows[n] = int32(i)
		chains[n] = chain
		n += vec.Bit(chain != 0)
	}
	c.rows, c.chains = rows[:n], chains[:n]
}

// Done reports whether every match has been returned.
func (c *Cursor) Done() bool { return c.at == len(c.rows) }

// Next returns up to limit pairs of a row of the batch and a row of the table, valid until the next call.
func (c *Cursor) Next(limit int) (left, right []int32) {
	if c.index.unique() {
		return c.single(limit)
	}
	c.left, c.right = c.left[:0], c.right[:0]
	c.at = c.walk(c.at, len(c.rows), limit)
	return c.verified()
}

// NextFew is Next for a caller that needs only one good pair for each row. It gives every row that is not settled an
// equal part of the limit, and at least one pair.
func (c *Cursor) NextFew(limit int, settled []bool) (left, right []int32) {
	if c.index.unique() {
		return c.single(limit)
	}
	c.left, c.right = c.left[:0], c.right[:0]
	each := max(limit/max(len(c.rows), 1), 1)
	kept := 0
	for i, row := range c.rows {
		if !settled[row] {
			c.walk(i, i+1, len(c.left)+each)
			c.rows[kept] = row
			c.chains[kept] = c.chains[i]
			kept += vec.Bit(c.chains[i] != 0)
		}
	}
	c.rows, c.chains = c.rows[:kept], c.chains[:kept]
	return c.verified()
}

// walk follows the chains of rows[from:to], collecting candidate pairs, until they end or the cursor holds limit pairs. It
// returns the first whose chain has not ended.
func (c *Cursor) walk(from, to, limit int) int {
	n := len(c.left)
	left, right := slices.Grow(c.left, limit-n)[:limit], slices.Grow(c.right, limit-n)[:limit]
	links, dense := c.index.links, c.index.dense
	for ; from < to; from++ {
		row, chain := c.rows[from], c.chains[from]
		if dense != nil {
			for ; chain != 0 && n < limit; chain = dense.next[chain-1] {
				left[n], right[n] = row, chain-1
				n++
			}
		} else {
			for tag := uint32(c.hashes[row] >> 32); chain != 0 && n < limit; chain = links[chain-1].next {
				left[n], right[n] = row, chain-1
				n += vec.Bit(links[chain-1].tag == tag)
			}
		}
		if c.chains[from] = chain; chain != 0 {
			break
		}
	}
	c.left, c.right = left[:n], right[:n]
	return from
}

// verified returns the pairs whose keys are equal.
func (c *Cursor) verified() (left, right []int32) {
	left = c.left
	right = c.right
	c.wrong = c.wrong[:0]
	for k := 0; k < len(c.keys) && c.index.Hashed(); k++ {
		c.wrong = vec.Mismatches(c.wrong, c.keys[k], left, c.index.keys[k], right)
	}
	if len(c.wrong) == 0 {
		return left, right
	}
	for _, pair := range c.wrong {
		left[pair], right[pair] = -1, -1
	}
	dropped := func(row int32) bool { return row < 0 }
	return slices.DeleteFunc(left, dropped), slices.DeleteFunc(right, dropped)
}
