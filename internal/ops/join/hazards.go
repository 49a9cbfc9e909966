package join

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// A join must fail if its condition fails for any pair of rows with equal keys, however it finds its pairs. So it may
// leave a pair untested only if that pair could not have failed. This file holds how it tells so from each row alone.

// hazards are the parts of a condition that can fail, each of which reads only one side. The condition cannot fail for
// a pair of rows for which none of them does.
type hazards struct{ left, right []*expr.Bound }

// findHazards returns those of some conditions, or nil if an operation that can fail reads both sides.
func (j *join) findHazards(conditions ...*expr.Bound) *hazards {
	var h hazards
	for _, condition := range conditions {
		if !condition.CanFail() {
			continue
		}
		parts, ok := condition.Hazards(func(columns []int) bool { return j.allLeft(columns) || j.allRight(columns) })
		if !ok {
			return nil
		}
		for _, part := range parts {
			if j.allLeft(part.Columns()) {
				h.left = append(h.left, part)
			} else {
				h.right = append(h.right, part)
			}
		}
	}
	return &h
}

// allLeft reports whether some columns of a pair all come from its left row.
func (j *join) allLeft(columns []int) bool {
	return !slices.ContainsFunc(columns, func(c int) bool { return j.origins[c].right != none })
}

// allRight reports whether some columns of a pair all come from its right row.
func (j *join) allRight(columns []int) bool {
	return !slices.ContainsFunc(columns, func(c int) bool { return j.origins[c].left != none })
}

func leftColumn(from origin) int  { return from.left }
func rightColumn(from origin) int { return from.right }

// asPairs lays one side's rows out as pairs that lack the other side.
func (j *join) asPairs(rows *vec.Batch, side func(origin) int) *vec.Batch {
	pairs := &vec.Batch{Cols: make([]*vec.Vector, len(j.origins)), Rows: rows.Rows}
	for c, from := range j.origins {
		if side(from) != none {
			pairs.Cols[c] = rows.Cols[side(from)]
		}
	}
	return pairs
}

// anyFails reports whether one of a side's hazards fails for one of its rows.
func (j *join) anyFails(parts []*expr.Bound, rows *vec.Batch, side func(origin) int) bool {
	return slices.ContainsFunc(parts, func(part *expr.Bound) bool {
		_, err := part.Eval(j.asPairs(rows, side))
		return err != nil
	})
}

// mayStopEarly reports whether a row needs no further test once it has a match, among the pairs of a table and a batch.
func (p *probe) mayStopEarly(t *table, batch *vec.Batch) bool {
	return p.hazards != nil && !t.hazardous.Load() && !p.anyFails(p.hazards.left, batch, leftColumn)
}

// canFail reports whether some row may fail the probe.
func (j *join) canFail() bool {
	converts := func(k key) bool { return k.conversion.CanFail() }
	return j.where.CanFail() || j.asOf.canFail() || slices.ContainsFunc(j.leftKeys, converts) || slices.ContainsFunc(j.rightKeys, converts)
}
