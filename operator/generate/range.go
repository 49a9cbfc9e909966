package generate

import (
	"math"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
)

// Range gives the whole numbers from 0 in one column, i.
var Range = operator.Definition{
	Type: "range", Version: 1, Outputs: operator.Out,
	Summary: "Gives the whole numbers from 0 in one column, i.",
	New:     func() operator.Settings { return &rangeSettings{} },
}

type rangeSettings struct {
	Count int64 `setting:"count,required" doc:"How many rows to give."`
}

func (s *rangeSettings) Bind(b *operator.Binder) []operator.Step {
	if s.Count < 0 {
		b.Errorf(b.Lines["count"], "count must not be negative")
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

// numbered returns the step of a source that can make any stretch of its rows.
func numbered(schema vec.Schema, count int64, rows func(from, to int64) *vec.Batch) []operator.Step {
	return []operator.Step{{
		Outputs:    operator.Gives(operator.Table{Schema: schema, Ordered: true}),
		MaxWorkers: int(min(max(count, 1), math.MaxInt32)),
		Start: func(env operator.Env) operator.Factory {
			size := int64(env.BatchRows) * unitBatches
			units := count/size + int64(vec.Bit(count%size > 0))
			return operator.Scan(env, schema, int(units), func(unit int) (operator.Unit, error) {
				from := int64(unit) * size
				return operator.Stretch(from, from+min(size, count-from), env.BatchRows, rows), nil
			})
		},
	}}
}
