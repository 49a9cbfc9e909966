package plan

import (
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds the estimate of how many rows a filter keeps.

const (
	// usualEqual is the part of the rows that is taken to have any one value, if a column's values have not been counted.
	usualEqual = 0.02
	// unmatched is the least part of a join's left rows that is taken to have no match.
	unmatched = 0.5
	// samples is how many values of a column's range a condition is tried on, if its stretches tell nothing.
	samples = 512
)

// Kept returns the part of an output's rows for which some conjuncts hold. Values are taken to be spread evenly, and columns
// to be independent.
func (e *Estimates) Kept(at Edge, conjuncts []ops.Conjunct) float64 {
	kept := 1.0
	ranged, sampled := map[int][]ops.Conjunct{}, map[int][]ops.Conjunct{}
	for _, c := range conjuncts {
		equal := usualEqual
		if len(c.Columns) == 1 {
			column := c.Columns[0]
			d := e.Domain(at, column)
			switch {
			case e.asksForNoMatch(at, c):
				kept *= unmatched
				continue
			case d.Bounds == nil || c.Bound == nil:
			case inRange(d.Bounds, []ops.Conjunct{c}) < 1:
				ranged[column] = append(ranged[column], c)
				continue
			case c.Bound.StandsAlone() && inSample(d.Bounds, []ops.Conjunct{c}) > 0:
				sampled[column] = append(sampled[column], c)
				continue
			}
			if d.Distinct < d.Rows || d.Distinct < 1/usualEqual {
				equal = 1 / d.Distinct
			}
		}
		kept *= c.Tree.Selectivity(equal)
	}
	for _, column := range slices.Sorted(maps.Keys(ranged)) {
		kept *= inRange(e.Domain(at, column).Bounds, ranged[column])
	}
	for _, column := range slices.Sorted(maps.Keys(sampled)) {
		kept *= max(1.0/samples, inSample(e.Domain(at, column).Bounds, sampled[column]))
	}
	return kept
}

// asksForNoMatch reports whether a conjunct of one column keeps the rows of an outer join that lack the column's side.
func (e *Estimates) asksForNoMatch(at Edge, c ops.Conjunct) bool {
	p := e.nodes[at.Node].Pairing
	if p == nil || !p.GivesPairs() || !c.Tree.AsksForNull() {
		return false
	}
	origin := p.Origins[c.Columns[0]]
	return origin[ops.Left] == ops.Made && p.KeepsUnmatched(ops.Left) || origin[ops.Right] == ops.Made && p.KeepsUnmatched(ops.Right)
}

// inRange returns the part of a column's range in which all of some conjuncts on that column alone could hold.
func inRange(whole *vec.Vector, conjuncts []ops.Conjunct) float64 {
	all, count := uint64(math.MaxUint64), 0
	for _, c := range conjuncts {
		var could uint64
		could, count = c.Stretches(whole)
		all &= could
	}
	return float64(bits.OnesCount64(all)) / float64(count)
}

// inSample is like inRange, but computes the conjuncts for some values of the range. It returns 0 if one fails.
func inSample(whole *vec.Vector, conjuncts []ops.Conjunct) float64 {
	column := conjuncts[0].Columns[0]
	span := uint64(whole.Ints[1] - whole.Ints[0])
	points := vec.New(whole.Type, int(min(span, samples-1))+1)
	random := rand.NewPCG(0, 0) // evenly spaced values could all have one remainder, or fall on one weekday
	for i := range points.Ints {
		offset := uint64(i)
		if width := span / samples; width > 0 {
			offset = uint64(float64(i)/samples*float64(span)) + random.Uint64()%width
		}
		points.Ints[i] = whole.Ints[0] + int64(min(offset, span))
	}
	batch := &vec.Batch{Cols: make([]*vec.Vector, column+1), Rows: points.Len}
	batch.Cols[column] = points
	for _, c := range conjuncts {
		rows, err := c.Bound.Select(batch, nil)
		if err != nil {
			return 0
		}
		batch = batch.Gather(rows)
	}
	return float64(batch.Rows) / float64(points.Len)
}
