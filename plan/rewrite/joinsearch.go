package rewrite

import (
	"math"
	"math/bits"

	"github.com/reprise-flow/reprise/internal/ops"
)

// This file holds the search for a block's cheapest order, by dynamic programming over the sets of its tables.

// Costs count rows that stream through a join.
const (
	// tableCost is that of a row of a join's table, which is stored, read back and indexed.
	tableCost = 5
	// crossCost is that of a pair of rows that no key connects. A wrong estimate costs most there.
	crossCost = 1000
)

// search has, for each set of a block's tables, its estimated rows and the cheapest way to join it.
type search struct {
	*sizes
	rows []float64
	// cost is infinite for a set that cannot be joined on its own.
	cost []float64
	best []split
}

func newSearch(estimated *sizes) *search {
	sets := tableSet(1) << len(estimated.tables)
	s := &search{sizes: estimated, rows: make([]float64, sets), cost: make([]float64, sets), best: make([]split, sets)}
	for set := tableSet(1); set < sets; set++ {
		s.solve(set)
	}
	return s
}

// solve fills in a set, after all of its subsets.
func (s *search) solve(set tableSet) {
	s.rows[set] = s.rowsOf(set)
	if _, ok := s.filtering(set); !ok && bits.OnesCount(uint(set)) == 1 {
		return
	}
	s.cost[set] = math.Inf(1)
	for left := (set - 1) & set; left > 0; left = (left - 1) & set {
		way := split{left, set &^ left}
		if !s.possible(way) {
			continue
		}
		if cost := s.cost[left] + s.ownCost(way[ops.Right]) + s.joinCost(way); cost < s.cost[set] {
			s.cost[set] = cost
			s.best[set] = way
		}
	}
}

// possible reports whether two sets can be joined. Of the two ways round for an inner join, it takes the one with the smaller right side.
func (s *search) possible(way split) bool {
	left, right := way[ops.Left], way[ops.Right]
	if math.IsInf(s.cost[left], 1) {
		return false
	}
	if t, ok := s.filtering(right); ok {
		return s.has(left, s.tables[t].needs...)
	}
	return !math.IsInf(s.cost[right], 1) && s.rows[right] <= s.rows[left]
}

// filtering returns the only table of a set, if that is the right side of a semi or anti join.
func (b *block) filtering(set tableSet) (t int, ok bool) {
	t = bits.TrailingZeros(uint(set))
	return t, set == 1<<t && b.tables[t].columns == nil
}

// ownCost is the cost of making a set that is a join's right side.
func (s *search) ownCost(set tableSet) float64 {
	if _, ok := s.filtering(set); ok {
		return 0
	}
	return s.cost[set]
}

// joinCost is the cost of a join and of the rows that it gives. The smaller side will be its table.
func (s *search) joinCost(way split) float64 {
	left, right := s.rows[way[ops.Left]], s.rows[way[ops.Right]]
	cost := max(left, right) + tableCost*min(left, right) + s.rows[way.both()]
	if _, ok := s.filtering(way[ops.Right]); !ok && !s.connected(way) {
		cost += crossCost * left * right
	}
	return cost
}

// writtenCost returns the cost of the order that the workflow has.
func (s *search) writtenCost() (cost float64) {
	for _, j := range s.written {
		cost += s.joinCost(j.split)
	}
	return cost
}

// order returns the cheapest joins for a set, each after those that it reads.
func (s *search) order(set tableSet) []split {
	way := s.best[set]
	if way == (split{}) {
		return nil
	}
	return append(append(s.order(way[ops.Right]), s.order(way[ops.Left])...), way)
}
