package rowwise

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/columnmatch"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Unpivot turns columns into rows.
var Unpivot = ops.Definition{
	Type: "unpivot", Version: 1, Arity: ops.OneInput, Outputs: ops.Out,
	Summary: "Gives, for each row in order, one row for each of some columns. It has the other columns, and then that column's name and value.",
	New:     func() ops.Settings { return &unpivotSettings{Name: "name", Value: "value"} },
}

type unpivotSettings struct {
	Columns   []ops.Column `setting:"columns,required" doc:"The columns to turn into rows, in this order. They must have a common type."`
	Name      string       `setting:"name" doc:"What to call the column of names. If that is taken, _1 is added."`
	Value     string       `setting:"value" doc:"What to call the column of values, likewise."`
	KeepNulls bool         `setting:"keep_nulls" doc:"Gives a row for a null too."`
}

// unpivot is a bound operator. Its output has the kept columns, a name and a value.
type unpivot struct {
	kept, turned []int
	names        *vec.Vector
	conversions  []expr.Conversion
	out          vec.Schema
	keepNulls    bool
}

func (s *unpivotSettings) Bind(b *ops.Binder) []ops.Step {
	in := b.Inputs[0]
	turned, ok := b.ColumnsOrAll(in.Schema, s.Columns, "columns")
	if s.Name == "" || s.Value == "" {
		b.Errorf(0, "`name` and `value` must not be empty")
	}
	if !ok {
		return nil
	}
	u := &unpivot{turned: turned, names: vec.New(vec.Text, 0), keepNulls: s.KeepNulls}
	value, ok := commonOf(b, in.Schema.Pick(turned))
	if !ok {
		return nil
	}
	for _, f := range in.Schema.Pick(turned) {
		u.names.AppendBytes([]byte(f.Name))
		u.conversions = append(u.conversions, b.Converting(expr.Widening(f.Type, value.Type)))
	}
	for column, isTurned := range in.Schema.Marked(turned) {
		if !isTurned {
			u.kept = append(u.kept, column)
		}
	}
	value.Name = s.Value
	u.out = columnmatch.Numbered(append(in.Schema.Pick(u.kept), vec.Field{Name: s.Name, Type: vec.Text}, value))
	b.Properties.Estimate = func(inputs []float64) float64 { return inputs[0] * float64(len(turned)) }
	return []ops.Step{{
		Inputs: ops.In(), Outputs: ops.Gives(ops.Table{Schema: u.out, Ordered: in.Ordered}), Flow: ops.OneToMany, Slicing: ops.RowByRow,
		Uses: func(wanted []vec.Columns) []vec.Columns {
			used := in.Schema.Marked(turned)
			for i, column := range u.kept {
				used[column] = wanted[0][i]
			}
			return []vec.Columns{used}
		},
		Start: ops.Sequential(func(t *ops.Task) error {
			return t.Read(func(batch *vec.Batch) error { return u.turn(t, batch) })
		}),
	}}
}

func commonOf(b *ops.Binder, fields vec.Schema) (common vec.Field, ok bool) {
	common = fields[0]
	for _, f := range fields[1:] {
		before := common.Type
		if common, ok = expr.CommonField(common, f); !ok {
			if before.Known() && f.Type.Known() {
				b.Errorf(b.Lines["columns"], "column %q is %s, and those before it are %s; cast some of them in a derive", f.Name, f.Type, before)
			}
			return common, false
		}
	}
	return common, true
}

func (u *unpivot) turn(t *ops.Task, batch *vec.Batch) (err error) {
	values := batch.Pick(u.turned)
	for i := range values {
		if values[i], err = u.conversions[i].Apply(values[i]); err != nil {
			return fmt.Errorf("column %s: %w", u.names.At(i), err)
		}
	}
	rest := (&vec.Batch{Cols: batch.Pick(u.kept), Rows: batch.Rows}).Keep(t.Wanted[0][:len(u.kept)])
	weights := rest.Weights()
	var cells []vec.Ref
	part, size := 0, 0
	for row := range batch.Rows {
		for column, col := range values {
			if col.IsNull(row) && !u.keepNulls {
				continue
			}
			if len(cells) == t.BatchRows || size >= vec.BatchBytes {
				if err := t.Send(0, u.gather(rest, values, cells, batch.Span.Part(part, false))); err != nil {
					return err
				}
				cells = cells[:0]
				part++
				size = 0
			}
			cells = append(cells, vec.Ref{Part: int32(column), Row: int32(row)})
			size += weights[row]
		}
	}
	t.Emit(0, u.gather(rest, values, cells, batch.Span.Part(part, true)))
	return nil
}

// gather returns a row for each of some cells, whose Part is an index into values.
func (u *unpivot) gather(rest *vec.Batch, values []*vec.Vector, cells []vec.Ref, span vec.Span) *vec.Batch {
	rows, columns := make([]int32, len(cells)), make([]int32, len(cells))
	for i, cell := range cells {
		rows[i], columns[i] = cell.Row, cell.Part
	}
	added := []*vec.Vector{u.names.Refer(columns), vec.Interleave(u.out[len(u.out)-1].Type, values, cells)}
	return &vec.Batch{Cols: slices.Concat(rest.Gather(rows).Cols, added), Rows: len(cells), Span: span}
}
