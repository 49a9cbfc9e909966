package rowwise

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Derive adds or replaces columns. Later ones see earlier ones.
var Derive = ops.Definition{
	Type: "derive", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Adds or replaces columns.",
	New:     func() ops.Settings { return &deriveSettings{} },
}

type deriveSettings struct {
	Columns []ops.Entry[ops.Expr] `setting:"columns,required" doc:"Each adds a column, or replaces the one of exactly that name. Later ones see earlier ones."`
}

type assignment struct {
	column int
	value  *expr.Bound
	// written is the assignment as the workflow states it.
	written ops.Entry[ops.Expr]
}

// canFail reports whether the value may fail, or reads one of some columns that may.
func (a assignment) canFail(fallible vec.Columns) bool {
	return a.value != nil && (a.value.CanFail() || slices.ContainsFunc(a.value.Columns(), func(c int) bool { return fallible[c] }))
}

func (s *deriveSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	b.Properties = ops.Properties{RowWise: true, KeepsRows: true}
	columns := in.Schema.Finder()
	origins := ops.Unmoved(in.Schema)
	var all []assignment
	for _, c := range s.Columns {
		a := assignment{columns.Index(c.Name), b.Expr(columns.Schema, c.Value), c}
		f := a.value.Field(c.Name)
		b.Properties.MayFailToAssign(c.Name, origins, a.value.CanFailWithin)
		if a.column < 0 {
			a.column = len(columns.Schema)
			columns.Add(f)
			origins = append(origins, ops.Made)
		}
		origins[a.column] = ops.Made
		columns.Schema[a.column] = f
		all = append(all, a)
	}
	schema := columns.Schema
	computed := columns.Schema.None()
	fallible := columns.Schema.None()
	for _, a := range all {
		fallible[a.column] = a.canFail(fallible)
		computed[a.column] = true
	}
	b.Properties.Copies = [][]int{origins}
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(ops.Table{Schema: schema, Ordered: in.Ordered}),
		Flow: ops.OneToOne, Update: ops.Replaced, Computes: computed, Origins: origins, Fallible: fallible, Faults: ops.Passes,
		Slicing: ops.RowByRow,
		Uses: func(wanted []vec.Columns) []vec.Columns {
			_, used := live(all, wanted[0])
			return []vec.Columns{used[:len(in.Schema)]}
		},
		Formulas: func(wanted vec.Columns) (formulas []ops.Entry[ops.Expr]) {
			needed, _ := live(all, wanted)
			for _, a := range needed {
				formulas = append(formulas, a.written)
			}
			return formulas
		},
		PushPredicate: func(below vec.StatsPredicate) vec.StatsPredicate {
			return func(extents []vec.Extent) bool {
				derived := make([]vec.Extent, len(schema))
				copy(derived, extents)
				for _, a := range all {
					derived[a.column] = vec.Extent{}
				}
				return below.Passes(derived)
			}
		},
		Start: ops.Sequential(func(t *ops.Task) error {
			needed, _ := live(all, t.Wanted[0])
			d := &deriver{Task: t, schema: schema, needed: together(needed), made: schema.None(), most: math.MaxInt}
			for _, a := range needed {
				d.made[a.column] = true
				if a.value.Type().Varies() {
					d.most = 1
				}
			}
			return t.Read(d.take)
		}),
	}}
}

// deriver is one worker.
type deriver struct {
	*ops.Task
	schema vec.Schema
	needed []assignment
	made   vec.Columns
	// most is the rows to compute at once. Where values may have any size it starts low, and follows their weight.
	most int
}

// growth is how many times larger a piece of a batch may be than the last.
const growth = 8

func (d *deriver) take(batch *vec.Batch) error {
	if batch.Rows <= d.most {
		if err := d.emit(batch); !errors.Is(err, expr.ErrTooHeavy) {
			return err
		}
	}
	for from, part := 0, 0; from < batch.Rows; {
		if d.Interrupted() {
			d.PutBack(from, batch.Rows, batch.Span.Rest(part))
			return nil
		}
		to := from + min(d.most, batch.Rows-from)
		piece := batch.Slice(from, to)
		piece.Span = batch.Span.Part(part, to == batch.Rows)
		if err := d.emit(piece); err == nil {
			from = to
			part = part + 1
		} else if !errors.Is(err, expr.ErrTooHeavy) {
			return err
		}
		if err := d.Pause(); err != nil {
			return err
		}
	}
	return nil
}

// emit computes a batch and sets most. After ErrTooHeavy it has emitted nothing.
func (d *deriver) emit(batch *vec.Batch) error {
	out := &vec.Batch{Cols: make([]*vec.Vector, len(d.schema)), Rows: batch.Rows, Span: batch.Span, Faults: slices.Clone(batch.Faults)}
	copy(out.Cols, batch.Cols)
	var memo expr.Memo
	for _, a := range d.needed {
		if err := d.assign(out, a, &memo); err != nil {
			d.most = expr.Fewer(out.Rows)
			return err
		}
	}
	if d.most != math.MaxInt && out.Rows > 0 {
		size := 0
		for _, weight := range out.Keep(d.made).Weights() {
			size += weight
		}
		d.most = min(max(d.most, growth*out.Rows), vec.RowsIn(vec.BatchBytes, out.Rows, size))
	}
	d.Emit(0, out)
	return nil
}

// assign computes a column, up to the first row on which it fails or on which a column that it reads has failed. Its only
// error is ErrTooHeavy.
func (d *deriver) assign(out *vec.Batch, a assignment, memo *expr.Memo) error {
	sound := out
	var cause error
	if len(out.Faults) > 0 {
		if fault, found := out.FaultIn(a.value.Columns()...); found {
			sound = out.Slice(0, fault.Row)
			cause = fault.Err
		}
	}
	var values *vec.Vector
	good, err := ops.UpToFailure(sound, func(rows *vec.Batch) (err error) {
		values, err = a.value.EvalWith(rows, memo)
		return err
	})
	if errors.Is(err, expr.ErrTooHeavy) {
		return err
	} else if err != nil {
		cause = fmt.Errorf("column %s: %w", d.schema[a.column].Name, err)
	}
	out.Cols[a.column] = values
	out.Faults = slices.DeleteFunc(out.Faults, func(f vec.Fault) bool { return f.Column == a.column })
	if cause != nil {
		out.FailColumn(a.column, good, cause)
	}
	return nil
}

// together returns assignments that compute their common sub-expressions once.
func together(all []assignment) (shared []assignment) {
	var values []*expr.Bound
	var columns []int
	for _, a := range all {
		values = append(values, a.value)
		columns = append(columns, a.column)
	}
	for i, value := range expr.Together(values, columns) {
		shared = append(shared, assignment{column: columns[i], value: value})
	}
	return shared
}

// live returns the assignments that the wanted columns depend on, and the columns that must be there before the first.
func live(all []assignment, wanted vec.Columns) (needed []assignment, used vec.Columns) {
	used = slices.Clone(wanted)
	for _, a := range slices.Backward(all) {
		if used[a.column] {
			used[a.column] = false
			needed = append(needed, a)
			a.value.Mark(used)
		}
	}
	slices.Reverse(needed)
	return needed, used
}
