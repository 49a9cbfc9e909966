package hashtable

import (
	"math/rand/v2"
	"sync/atomic"
)

// Marks has a bit for each row of a table. Any number of goroutines may set and read them at once.
type Marks []atomic.Uint32

// NewMarks returns the marks of n rows, none of which is set.
func NewMarks(n int) Marks { return make(Marks, (n+31)/32) }

// Has reports whether a row is marked.
func (m Marks) Has(row int32) bool { return m[uint32(row)/32].Load()>>(uint32(row)%32)&1 != 0 }

// Set marks rows.
func (m Marks) Set(rows []int32) {
	for _, row := range rows {
		if !m.Has(row) {
			m[row/32].Or(1 << (row % 32))
		}
	}
}

// longChain is the average number of pairs for a row of the batch from which NextUnmarked shuffles the rows.
const longChain = 8

// NextUnmarked is Next for a caller that needs only one good pair for each row of the table, and marks the rows that
// have had one. It passes over those, and unlinks them, so that later walks need not. Every cursor on the index must
// therefore use this method alone, with the same marks.
func (c *Cursor) NextUnmarked(limit int, marks Marks) (left, right []int32) {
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
func (c *Cursor) walkUnmarked(i, limit int, marks Marks) {
	x := c.index
	row := c.rows[i]
	chain := c.chains[i]
	for chain != 0 && len(c.left) < limit {
		if marks.Has(chain - 1) {
			chain = x.skipMarked(chain-1, marks)
			continue
		}
		if !x.Hashed() || x.links[chain-1].tag == uint32(c.hashes[row]>>32) {
			c.left, c.right = append(c.left, row), append(c.right, chain-1)
		}
		chain = atomic.LoadInt32(x.linkAfter(chain - 1))
	}
	c.chains[i] = chain
}

// linkAfter returns the place that holds the next row of a row's chain, plus one.
func (x *Index) linkAfter(row int32) *int32 {
	if x.dense != nil {
		return &x.dense.next[row]
	}
	return &x.links[row].next
}

// skipMarked links a row straight to the next in its chain that is not marked, and returns that link. Marks are never
// taken back, so whichever of several goroutines writes last, the link leaves out only marked rows.
func (x *Index) skipMarked(row int32, marks Marks) int32 {
	link := x.linkAfter(row)
	old := atomic.LoadInt32(link)
	next := old
	for next != 0 && marks.Has(next-1) {
		next = atomic.LoadInt32(x.linkAfter(next - 1))
	}
	if next != old {
		atomic.StoreInt32(link, next)
	}
	return next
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
