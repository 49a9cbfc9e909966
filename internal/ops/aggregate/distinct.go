package aggregate

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/accumulate"
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Distinct keeps the first row of each group.
var Distinct = ops.Definition{
	Type: "distinct", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Keeps one whole row for each combination of values: the first. Nulls are equal. The rows come in no order.",
	New:     func() ops.Settings { return &distinctSettings{} },
}

type distinctSettings struct {
	Columns []ops.Column `setting:"columns" doc:"The columns to compare. The default is all of them."`
}

func (s *distinctSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0].Schema
	keys, ok := b.ColumnsOrAll(in, s.Columns, "columns")
	if !ok {
		return nil
	}
	// The rest of the row is carried as one struct. So is a key in which equal values can differ, as -0 and 0 do.
	var carried []int
	for c, key := range in.Marked(keys) {
		if !key || !in[c].Type.EqualMeansSame() {
			carried = append(carried, c)
		}
	}
	copies := slices.Repeat([]int{ops.Made}, len(in))
	for _, key := range keys {
		copies[key] = key
	}
	b.Properties = ops.Properties{Keys: keys, Groups: true, Copies: [][]int{copies}}
	b.Properties.Estimate = func(inputs []float64) float64 { return inputs[0] } // duplicates are often few
	g := &grouper{keys: in.Pick(keys), out: in}
	if len(carried) > 0 {
		rest := vec.Struct(in.Pick(carried))
		g.calls = []call{{Function: accumulate.Function{Call: expr.Call{Func: expr.First, Type: rest}, Takes: accumulate.PlacedType(rest)}}}
	}
	g.prepare = func(_ int, batch *vec.Batch) (_, values []*vec.Vector, _ error) {
		for _, c := range g.calls {
			rest := &vec.Vector{Type: c.Type, Len: batch.Rows, Children: batch.Pick(carried)}
			values = append(values, accumulate.Placed(rest, rowsort.Encode(nil, batch)))
		}
		return batch.Pick(keys), values, nil
	}
	g.finish = func(totals *vec.Batch) (*vec.Batch, error) {
		out := &vec.Batch{Cols: make([]*vec.Vector, len(in)), Rows: totals.Rows}
		for i, c := range keys {
			out.Cols[c] = totals.Cols[i]
		}
		for i, c := range carried {
			out.Cols[c] = totals.Cols[len(keys)].Children[i]
		}
		return out, nil
	}
	return g.steps(1, nil)
}
