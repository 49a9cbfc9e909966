package generate

import (
	"math"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Range gives the whole numbers from 0 in one column, i.
var Range = ops.Definition{
	Type: "range", Version: 1, Outputs: ops.Out,
	Summary: "Gives the whole numbers from 0 in one column, i.",
	New:     func() ops.Settings { return &rangeSettings{} },
}

type rangeSettings struct {
	Count int64 `setting:"count,required" doc:"How many rows to give."`
}

func (s *rangeSettings) Bind(b *ops.Binder) []ops.Step {
	if s.Count < 0 {
		b.Errorf(b.Lines["count"], "count must not be negative")
	}
	b.Properties.Estimate = ops.Exactly(s.Count)
	b.Properties.Spread = func(int) ops.Spread {
		return ops.Spread{Bounds: &vec.Vector{Type: vec.Int, Len: 2, Ints: []int64{0, max(s.Count-1, 0)}}, Certain: true}
	}
	return numbered(vec.Schema{{Name: "i", Type: vec.Int}}, s.Count, func(from, to int64) *vec.Batch {
		v := vec.New(vec.Int, int(to-from))
		for i := range v.Ints {
			v.Ints[i] = from + int64(i)
		}
		return &vec.Batch{Cols: []*vec.Vector{v}, Rows: v.Len}
	})
}

// unitBatches is how many batches a worker makes before it takes its next turn.
const unitBatches = 8

// numbered returns the step of a source of count rows, any range of which the function rows can make.
//
//go:noinline
func numbered(schema vec.Schema, count int64, rows func(from, to int64) *vec.Batch) []ops.Step {
	return []ops.Step{{
		Outputs:    ops.Gives(ops.Table{Schema: schema, Ordered: true}),
		MaxWorkers: int(min(max(count, 1), math.MaxInt32)),
		Start: func(env ops.Env) ops.Factory {
			size := int64(env.BatchRows) * unitBatches
			units := count/size + int64(vec.Bit(count%size > 0))
			return ops.Scan(env, schema, int(units), func(unit int) (ops.Unit, error) {
				from := int64(unit) * size
				return ops.Stretch(from, from+min(size, count-from), env.BatchRows, rows), nil
			})
		},
	}}
}
