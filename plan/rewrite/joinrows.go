package rewrite

import (
	"math"
	"math/bits"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
)

// This file holds how many rows some of a block's tables give when they are joined. That must not depend on the order of
// the joins, or the search would favour its own mistakes.

// sizes is what is estimated of a block's tables and keys.
type sizes struct {
	*block
	// own has each table's rows, and factors what it multiplies a set's rows by. Those differ for the right side of a semi or anti join.
	own, factors []float64
	keys         []keyClass
	// dependent has, for two tables, how many times more pairs they give than if their keys were independent. That is above
	// 1 where several keys together refer to one row.
	dependent [][]float64
}

// keyClass is one of a block's classes.
type keyClass struct {
	// tables have a column in it, and domains has that column's for each of them.
	tables  tableSet
	domains []plan.Domain
}

func newSizes(b *block, l plan.Logical, estimates *plan.Estimates) *sizes {
	s := &sizes{block: b}
	for _, t := range b.tables {
		factor := estimates.Rows[t.at.Node]
		s.own = append(s.own, factor)
		if t.columns == nil {
			factor = estimates.Rows[t.join] / max(1, estimates.Rows[l.Nodes[t.join].Inputs[ops.Left].Node])
		}
		s.factors = append(s.factors, factor)
	}
	for _, class := range b.classes {
		s.keys = append(s.keys, b.keyClassOf(class, estimates))
	}
	for i := range b.tables {
		s.dependent = append(s.dependent, make([]float64, i))
		for earlier := range i {
			s.dependent[i][earlier] = s.dependence(i, earlier)
		}
	}
	return s
}

func (b *block) keyClassOf(class []int, estimates *plan.Estimates) keyClass {
	k := keyClass{domains: make([]plan.Domain, len(b.tables))}
	var tables []int
	var key []plan.Domain
	for i, t := range b.tables {
		for _, own := range placesIn(t.columns, class) {
			tables = append(tables, i)
			key = append(key, estimates.Domain(t.at, own))
		}
	}
	plan.Reconcile(key)
	for at, i := range tables {
		k.tables |= 1 << i
		k.domains[i] = key[at]
	}
	return k
}

// matching returns the part of all combinations of a set's rows that agree in the class.
func (k keyClass) matching(set tableSet) float64 {
	combinations, fewest := 1.0, math.Inf(1)
	for i, d := range k.domains {
		if k.tables&set&(1<<i) != 0 {
			combinations *= d.Distinct
			fewest = min(fewest, d.Distinct)
		}
	}
	return min(1, fewest/combinations)
}

func (s *sizes) dependence(a, b int) float64 {
	var keys [][2]plan.Domain
	independent := 1.0
	for _, k := range s.keys {
		if k.tables&(1<<a) != 0 && k.tables&(1<<b) != 0 {
			keys = append(keys, [2]plan.Domain{k.domains[a], k.domains[b]})
			independent /= k.matching(1<<a | 1<<b)
		}
	}
	return independent / plan.KeyValues(keys)
}

// rowsOf estimates the rows of a set.
func (s *sizes) rowsOf(set tableSet) float64 {
	if bits.OnesCount(uint(set)) == 1 {
		return s.own[bits.TrailingZeros(uint(set))]
	}
	rows := 1.0
	for i, factor := range s.factors {
		if set&(1<<i) == 0 {
			continue
		}
		dependence := 1.0
		for earlier, times := range s.dependent[i] {
			if set&(1<<earlier) != 0 {
				dependence = max(dependence, times)
			}
		}
		rows *= factor * dependence
	}
	for _, k := range s.keys {
		rows *= k.matching(set)
	}
	for _, c := range s.conditions {
		if s.has(set, c.columns...) {
			rows *= c.kept
		}
	}
	return max(1, rows)
}

// connected reports whether a key joins two sets.
func (s *sizes) connected(way split) bool {
	for _, k := range s.keys {
		if k.tables&way[ops.Left] != 0 && k.tables&way[ops.Right] != 0 {
			return true
		}
	}
	return false
}
