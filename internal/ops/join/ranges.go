package join

import (
	"context"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a join without keys finds pairs by the comparisons in its condition, in place of trying them all.
// Each pair that is found is still tested against the whole condition.

// rangeCondition is what a join's condition demands of a right row, given a left one.
type rangeCondition struct {
	// low has a right value as its lesser, and high has one as its greater. Either may be the zero value.
	low, high expr.Ordering
	// hazards are those of the condition as far as these comparisons. A row for which one fails is paired with all.
	*hazards
}

// findRanges picks the first orderings between the two sides, or returns nil if there is none. It passes over those
// that would leave out pairs which could have failed.
func (j *join) findRanges(orderings []expr.Ordering) *rangeCondition {
	var r rangeCondition
	for _, o := range slices.Backward(orderings) {
		lesser, greater := o.Lesser.Columns(), o.Greater.Columns()
		switch {
		case j.findHazards(o.Tested...) == nil:
		case j.allRight(lesser) && j.allLeft(greater):
			r.low = o
		case j.allLeft(lesser) && j.allRight(greater):
			r.high = o
		}
	}
	tested := r.low.Tested
	if len(r.high.Tested) > len(tested) {
		tested = r.high.Tested
	}
	if len(tested) == 0 {
		return nil
	}
	r.hazards = j.findHazards(tested...)
	return &r
}

// spansOf evaluates two values, either of which may be nil, and the hazards, for one side's rows laid out as pairs.
func spansOf(pairs *vec.Batch, low, high *expr.Bound, hazards []*expr.Bound) rowsort.Spans {
	spans := rowsort.Spans{Open: make([]bool, pairs.Rows)}
	if low != nil {
		spans.Low = low.Try(pairs, spans.Open)
	}
	if high != nil {
		spans.High = high.Try(pairs, spans.Open)
	}
	for _, part := range hazards {
		part.Try(pairs, spans.Open)
	}
	return spans
}

// indexRanges gives a table its range index, if the join uses one. That takes a sort, so it is done beside the worker.
func (p *probe) indexRanges(t *table) error {
	r := p.ranges
	if r == nil {
		return nil
	}
	return p.Beside(func(context.Context) error {
		t.ranges = rowsort.NewIntervals(spansOf(p.asPairs(t.rows, rightColumn), r.low.Lesser, r.high.Greater, r.right))
		return nil
	})
}

// startRanges points the range cursor at a left batch.
func (p *probe) startRanges(t *table, batch *vec.Batch) {
	r := p.ranges
	p.rangeCursor.Start(t.ranges, spansOf(p.asPairs(batch, leftColumn), r.high.Lesser, r.low.Greater, r.left))
}
