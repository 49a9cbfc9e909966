package columnarreader

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// spread combines what the files' outlines suggest of a column's values.
func (t *table) spread(column int) (all ops.Spread) {
	c := t.columns[column]
	all.Certain = true
	for n, field := range c.fields {
		if field == absent || t.files[n].columns[field].Type != c.Goal.Type {
			all.Certain = false
			continue
		}
		one := t.files[n].columns[field].Spread
		all.Certain = all.Certain && one.Certain
		all.Distinct = max(all.Distinct, float64(one.Distinct))
		switch {
		case !one.Bounded:
		case all.Bounds == nil:
			all.Bounds = &vec.Vector{Type: c.Goal.Type, Len: 2, Ints: []int64{one.Low, one.High}}
		default:
			all.Bounds.Ints[0] = min(all.Bounds.Ints[0], one.Low)
			all.Bounds.Ints[1] = max(all.Bounds.Ints[1], one.High)
		}
	}
	return all
}
