package hashtable

import (
	"math/rand/v2"
	"sync/atomic"
)

// Marks has a bit for each row of a table. Any number of goroutines may set and read them at once.
type Marks struct {
	bits []atomic.Uint32
	// skips has, for a marked row, a later link of its chain before which all rows are marked. It holds that link plus
	// one, or 0 if none is known yet.
	skips []atomic.Int32
}

// SkipBytes is the memory that a row takes in Marks that are made for skipping.
const SkipBytes = 4

// NewMarks returns the marks of n rows, none of which is set. Only those made for skipping serve NextUnmarked.
func NewMarks(n int, skipping bool) *Marks {
	m := &Marks{bits: make([]atomic.Uint32, (n+31)/32)}
	if skipping {
		m.skips = make([]atomic.Int32, n)
	}
	return m
}

// Has reports whether a row is marked.
func (m *Marks) Has(row int32) bool { return m.bits[uint32(row)/32].Load()>>(uint32(row)%32)&1 != 0 }

// Set marks rows.
func (m *Marks) Set(rows []int32) {
	for _, row := range rows {
		if !m.Has(row) {
			m.bits[row/32].Or(1 << (row % 32))
		}
	}
}

// longChain is the average number of pairs for a row of the batch from which NextUnmarked shuffles the rows.
const longChain = 8

// NextUnmarked is Next for a caller that needs only one good pair for each row of the table, and marks the rows that
// have had one. It passes over those, a whole run of them in one step.
func (c *Cursor) NextUnmarked(limit int, marks *Marks) (left, right []int32) {
	if c.index.unique() {
		return c.single(limit)
	}
	c.left, c.right = c.left[:0], c.right[:0]
	from := c.at
	for !c.Done() && len(c.left) < limit {
		c.walkUnmarked(c.at, limit, marks)
		if c.chains[c.at] == 0 {
			c.at++
		}
	}
	if !c.shuffled && len(c.left) > longChain*(c.at-from) {
		c.shuffleRest()
	}
	return c.verified()
}

// walkUnmarked is walk for the rows that are not marked.
func (c *Cursor) walkUnmarked(i, limit int, marks *Marks) {
	x := c.index
	row := c.rows[i]
	chain := c.chains[i]
	for chain != 0 && len(c.left) < limit {
		if marks.Has(chain - 1) {
			chain = marks.skip(x, chain-1)
			continue
		}
		if !x.Hashed() || x.links[chain-1].tag == uint32(c.hashes[row]>>32) {
			c.left, c.right = append(c.left, row), append(c.right, chain-1)
		}
		chain = x.linkAfter(chain - 1)
	}
	c.chains[i] = chain
}

// linkAfter returns the next row of a row's chain plus one, or 0 for none.
func (x *Index) linkAfter(row int32) int32 {
	if x.dense != nil {
		return x.dense.next[row]
	}
	return x.links[row].next
}

// skip returns the link to the first row that is not marked, in the chain after a marked row, and remembers it. Marks
// are never taken back, so whichever of several goroutines writes last, a skip leaves out only marked rows.
func (m *Marks) skip(x *Index, row int32) int32 {
	known := m.beyond(x, row)
	next := known
	for next != 0 && m.Has(next-1) {
		next = m.beyond(x, next-1)
	}
	if next != known {
		m.skips[row].Store(next + 1)
	}
	return next
}

// beyond returns the furthest link that is known to follow a marked row with only marked rows between.
func (m *Marks) beyond(x *Index, row int32) int32 {
	if skip := m.skips[row].Load(); skip != 0 {
		return skip - 1
	}
	return x.linkAfter(row)
}

// shuffleRest reorders the rows that are not finished. Rows with one key often come together, and would then each walk
// its whole chain in one call, before the caller could mark any of it.
func (c *Cursor) shuffleRest() {
	rows, chains := c.rows[c.at:], c.chains[c.at:]
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(rows), func(i, j int) {
		rows[i], rows[j] = rows[j], rows[i]
		chains[i], chains[j] = chains[j], chains[i]
	})
	c.shuffled = true
}
