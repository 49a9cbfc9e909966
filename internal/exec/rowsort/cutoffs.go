package rowsort

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Cutoffs tells, as rows come, which of them can still be among the first k of their group. It looks only at the leading
// bytes of the first sort key, so it keeps all rows that tie there, and a sort must decide among those that it keeps.
type Cutoffs struct {
	k int
	// least has, for each group, the k least prefixes so far in ascending order.
	least    []prefix
	encoder  prefixEncoder
	prefixes []prefix
	beaten   []bool
}

// NewCutoffs returns the cutoffs for a small k, as yet of no group.
func NewCutoffs(k int) *Cutoffs { return &Cutoffs{k: k} }

// Size returns the bytes that it holds.
func (c *Cutoffs) Size() int { return prefixSize * cap(c.least) }

// Admit counts some rows, each in a group that is numbered from 0. There must be at least one. It returns those
// that are not yet beaten, and reuses scratch.
func (c *Cutoffs) Admit(key Key, groups []int32, scratch []int32) []int32 {
	if before, needed := len(c.least), (int(slices.Max(groups))+1)*c.k; needed > before {
		c.least = vec.Grow(c.least, needed)
		for i := before; i < needed; i++ {
			c.least[i] = greatest
		}
	}
	rows, kept := c.Unbeaten(key, groups, scratch), 0
	for _, row := range rows {
		p, least := c.prefixes[row], c.least[int(groups[row])*c.k:][:c.k]
		at := c.k - 1
		if least[at].precedes(p) != 0 {
			continue
		}
		for ; at > 0 && p.precedes(least[at-1]) != 0; at-- {
			least[at] = least[at-1]
		}
		least[at] = p
		rows[kept] = row
		kept++
	}
	return rows[:kept]
}

// Unbeaten is Admit for rows that have been counted before. Nothing in its loop waits for a cutoff, so the cache
// misses overlap.
func (c *Cutoffs) Unbeaten(key Key, groups []int32, scratch []int32) []int32 {
	c.prefixes = c.encoder.all(key, len(groups), c.prefixes)
	c.beaten = vec.Resize(c.beaten, len(groups))
	beaten, least, k := c.beaten, c.least, c.k
	for row, p := range c.prefixes {
		beaten[row] = least[(int(groups[row])+1)*k-1].precedes(p) != 0
	}
	return vec.Where(scratch, beaten, false)
}
