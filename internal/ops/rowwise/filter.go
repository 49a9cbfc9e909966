package rowwise

import (
	"math"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Filter keeps the rows for which a condition is true.
var Filter = ops.Definition{
	Type: "filter", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Keeps the rows for which a condition is true.",
	New:     func() ops.Settings { return &filterSettings{} },
}

// Where returns the settings of a filter that a rewrite has made.
func Where(condition *expr.Node) ops.Settings {
	return &filterSettings{Where: ops.Expr{Tree: condition}}
}

type filterSettings struct {
	Where ops.Expr `setting:"where,required" doc:"The condition. A row for which it is null is dropped."`
}

func (s *filterSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	where := b.Condition(in.Schema, s.Where)
	b.Properties = ops.Properties{RowWise: true, Copies: [][]int{ops.Unmoved(in.Schema)}}
	b.Properties.MayFail("condition", where.CanFailWithin)
	b.Properties.Conjuncts = b.Conjuncts(in.Schema, s.Where.Tree)
	b.Properties.PassesAbove = func(column int, number int64) bool {
		extents := make([]vec.Extent, len(in.Schema))
		extents[column].Bounds = &vec.Vector{Type: vec.Int, Len: 2, Ints: []int64{number + 1, math.MaxInt64}}
		extents[column].NoNulls = true
		return where.Could(extents)
	}
	var conjuncts []*expr.Bound
	var runtimeFilters [][]int
	if where != nil {
		conjuncts = where.Conjuncts()
	}
	for _, c := range conjuncts {
		runtimeFilters = append(runtimeFilters, c.Columns())
	}
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(in), Uses: passing(in.Schema, where),
		Flow: ops.OneToOne, Update: ops.Replaced, Origins: ops.Unmoved(in.Schema), RuntimeFilters: runtimeFilters,
		FallibleRows: where.CanFail(), Faults: ops.Passes, Slicing: ops.RowByRow,
		PushPredicate: func(below vec.StatsPredicate) vec.StatsPredicate {
			return func(extents []vec.Extent) bool { return where.Could(extents) && below.Passes(extents) }
		},
		Start: func(env ops.Env) ops.Factory {
			for i := 0; i < len(conjuncts) && env.Publish != nil; i++ {
				env.Publish(i, runtimeFilterOf(conjuncts[i], runtimeFilters[i], len(in.Schema)))
			}
			return func(host ops.Host) ops.Processor {
				var rows []int32
				return ops.Each(func(_ int, batch *vec.Batch) error {
					var cause error
					batch, rows, cause = selectUpToFailure(where, batch, rows)
					host.Emit(0, narrow(batch, rows, env.Wanted[0]).FailRows(cause))
					return nil
				})
			}
		},
	}}
}

// selectUpToFailure returns the part of a batch before the first row on which a condition fails, the rows of that part for
// which it is true, and the error. It reuses scratch.
func selectUpToFailure(where *expr.Bound, batch *vec.Batch, scratch []int32) (sound *vec.Batch, rows []int32, cause error) {
	good, cause := ops.UpToFailure(batch, func(some *vec.Batch) (err error) {
		rows, err = where.Select(some, scratch)
		return err
	})
	if cause != nil {
		batch = batch.Slice(0, good)
	}
	return batch, rows, cause
}

// runtimeFilterOf passes all rows after an error, and leaves it to the filter to meet that or not.
func runtimeFilterOf(condition *expr.Bound, columns []int, width int) ops.Test {
	return func(cols []*vec.Vector, n int, scratch []int32) []int32 {
		batch := &vec.Batch{Cols: make([]*vec.Vector, width), Rows: n}
		for i, column := range columns {
			batch.Cols[column] = cols[i]
		}
		rows, err := condition.Select(batch, scratch)
		if err != nil {
			return vec.Sequence(scratch, n)
		}
		return rows
	}
}

// passing is the Uses of a step whose outputs have its input's columns, and which reads those of a condition, if any.
func passing(schema vec.Schema, where *expr.Bound) func([]vec.Columns) []vec.Columns {
	return func(wanted []vec.Columns) []vec.Columns {
		used := schema.None()
		for _, columns := range wanted {
			used.Add(columns)
		}
		if where != nil {
			where.Mark(used)
		}
		return []vec.Columns{used}
	}
}

// narrow returns the wanted columns of some rows, which are in ascending order.
func narrow(batch *vec.Batch, rows []int32, wanted vec.Columns) *vec.Batch {
	if len(rows) == batch.Rows {
		return batch.Keep(wanted)
	}
	return batch.Keep(wanted).Gather(rows)
}
