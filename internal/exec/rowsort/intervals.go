package rowsort

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/reprise-flow/reprise/internal/vec"
)

// IntervalBytes is the most memory that Intervals takes for a row, while it is built.
const IntervalBytes = 96

// Spans holds an interval for each of some rows. Two rows overlap if the low value of each is at most the high value of
// the other, and none of those is null.
type Spans struct {
	// Low or High is nil if there is no limit on that side.
	Low, High *vec.Vector
	// Open has an element for each row. A row that it marks overlaps every other, whatever their values.
	Open []bool
}

func (s Spans) hasNull(row int) bool {
	return s.Low != nil && s.Low.IsNull(row) || s.High != nil && s.High.IsNull(row)
}

// Intervals finds the rows that overlap another, in logarithmic time for each row that it finds. It goes by the leading
// bytes of values, so it may find more, and never fewer.
type Intervals struct {
	// rows has the open ones, then the ordinary ones in the order of their low values, and last those with a null.
	rows []int32
	open int
	// lows has the low values of all but those with a null.
	lows []prefix
	// highest is a binary tree in an array, whose leaves are the rows' high values. Each other node has the greatest below it.
	highest []prefix
}

// NewIntervals indexes some rows.
func NewIntervals(spans Spans) *Intervals {
	type interval struct {
		low prefix
		row int32
	}
	var encoder prefixEncoder
	var open, withNull []int32
	n := len(spans.Open)
	sorted := make([]interval, 0, n)
	for row := range n {
		switch {
		case spans.Open[row]:
			open = append(open, int32(row))
		case spans.hasNull(row):
			withNull = append(withNull, int32(row))
		default:
			sorted = append(sorted, interval{encoder.limit(spans.Low, row, prefix{}), int32(row)})
		}
	}
	slices.SortFunc(sorted, func(a, b interval) int { return a.low.compare(b.low) })
	leaves := 1 << bits.Len(uint(max(n-1, 0)))
	in := &Intervals{rows: make([]int32, n), open: len(open), lows: make([]prefix, n-len(withNull)), highest: make([]prefix, 2*leaves)}
	for at, row := range open {
		in.rows[at] = row
		in.highest[leaves+at] = greatest
	}
	for i, one := range sorted {
		at := len(open) + i
		in.rows[at] = one.row
		in.lows[at] = one.low
		in.highest[leaves+at] = encoder.limit(spans.High, int(one.row), greatest)
	}
	copy(in.rows[len(in.lows):], withNull)
	for node := leaves - 1; node > 0; node-- {
		in.highest[node] = slices.MaxFunc(in.highest[2*node:2*node+2], prefix.compare)
	}
	return in
}

// next returns the first place, from one on, whose high value is at least a bound, or else a place past the last.
func (in *Intervals) next(from int, least prefix) int {
	leaves := len(in.highest) / 2
	if from >= leaves {
		return leaves
	}
	node := leaves + from
	for in.highest[node].compare(least) < 0 {
		// The subtree to the right of this one begins at the first ancestor that is a left child.
		if node = (node + 1) >> bits.TrailingZeros(uint(node+1)); node == 1 {
			return leaves
		}
	}
	for node < leaves {
		if node *= 2; in.highest[node].compare(least) < 0 {
			node++
		}
	}
	return node - leaves
}

// IntervalCursor walks the rows that Intervals finds for each row of a batch, a bounded number at a time.
type IntervalCursor struct {
	in *Intervals
	// searches holds those that have not ended. The ones before at have had their turn in this round.
	searches    []search
	at, each    int
	left, right []int32
}

// search is one row's way through the places [from, to).
type search struct {
	row      int32
	from, to int
	least    prefix
}

// Start begins with the rows of a batch.
func (c *IntervalCursor) Start(in *Intervals, spans Spans) {
	var encoder prefixEncoder
	c.in = in
	c.searches = c.searches[:0]
	c.at = 0
	c.each = 1
	for row, open := range spans.Open {
		s := search{row: int32(row)}
		switch {
		case open:
			s.to = len(in.rows)
		case spans.hasNull(row):
			s.to = in.open
		default:
			most := encoder.limit(spans.High, row, greatest)
			s.to = sort.Search(len(in.lows), func(i int) bool { return in.lows[i].compare(most) > 0 })
			s.least = encoder.limit(spans.Low, row, prefix{})
		}
		c.searches = append(c.searches, s)
	}
}

// Done reports whether all pairs have been given.
func (c *IntervalCursor) Done() bool { return len(c.searches) == 0 }

// Next returns up to limit pairs of a row of the batch and an indexed row, valid until the next call. If settled is not
// nil, it passes over the rows that this marks, and gives each other row a few pairs at first and more in each round.
func (c *IntervalCursor) Next(limit int, settled []bool) (left, right []int32) {
	c.left, c.right = c.left[:0], c.right[:0]
	for c.at < len(c.searches) && len(c.left) < limit {
		s, room := &c.searches[c.at], limit-len(c.left)
		if settled != nil {
			room = min(room, c.each)
		}
		if settled != nil && settled[s.row] {
			s.from = s.to
		}
		for ; room > 0 && s.from < s.to; room-- {
			if s.from = c.in.next(s.from, s.least); s.from < s.to {
				c.left, c.right = append(c.left, s.row), append(c.right, c.in.rows[s.from])
				s.from++
			}
		}
		if s.from >= s.to || settled != nil {
			c.at++
		}
	}
	if c.at == len(c.searches) {
		c.searches = slices.DeleteFunc(c.searches, func(s search) bool { return s.from >= s.to })
		c.at, c.each = 0, min(2*c.each, limit)
	}
	return c.left, c.right
}
