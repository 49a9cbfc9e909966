package plan

import (
	"math"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Known returns what is certain of each node's output. Unlike estimates it is never wrong, since it is only what the
// sources vouch for, followed through the columns that are copied.
func (l Logical) Known() []expr.Known {
	all := make([]expr.Known, len(l.Nodes))
	for i, n := range l.Nodes {
		found := map[int]*vec.Vector{}
		all[i] = expr.Known{Rows: n.rowsAtMost(all), Bounds: func(column int) *vec.Vector {
			if _, ok := found[column]; !ok {
				found[column] = n.boundsOf(column, all)
			}
			return found[column]
		}}
	}
	return all
}

func (n Node) rowsAtMost(above []expr.Known) float64 {
	switch {
	case n.Spread != nil && n.Estimate != nil:
		return n.Estimate(nil)
	case n.Pairing != nil:
		return (above[n.Inputs[ops.Left].Node].Rows + 1) * (above[n.Inputs[ops.Right].Node].Rows + 1)
	case n.Copies == nil:
		return math.Inf(1)
	}
	rows := 1.0 // which an aggregate gives of none
	for _, in := range n.Inputs {
		rows += above[in.Node].Rows
	}
	return rows
}

func (n Node) boundsOf(column int, above []expr.Known) (bounds *vec.Vector) {
	if n.Spread != nil {
		if spread := n.Spread(column); spread.Certain {
			return spread.Bounds
		}
	}
	for input, copies := range n.Copies {
		var from *vec.Vector
		if copies[column] != ops.Made {
			from = above[n.Inputs[input].Node].Bounds(copies[column])
		}
		switch {
		case from == nil && n.Concatenates:
			return nil
		case from == nil:
		case bounds == nil:
			bounds = from
		default:
			bounds = &vec.Vector{Type: from.Type, Len: 2, Ints: []int64{min(bounds.Ints[0], from.Ints[0]), max(bounds.Ints[1], from.Ints[1])}}
		}
	}
	return bounds
}
