package accumulate

import (
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Function is an aggregate call, together with the type of the values that it takes.
type Function struct {
	expr.Call
	Takes vec.Type
}

// Of returns the function of a call.
func Of(c expr.Call) Function {
	f := Function{Call: c}
	if c.Arg != nil {
		f.Takes = c.Arg.Type()
	}
	if c.Func.DependsOnOrder() {
		f.Takes = PlacedType(f.Takes)
	}
	return f
}

// Values returns what the function is given for each row of a batch, or nil for count(*).
func (f Function) Values(b *vec.Batch) (*vec.Vector, error) { return f.ValuesWith(b, nil) }

// ValuesWith is Values for one of several functions whose arguments expr.Together has returned.
func (f Function) ValuesWith(b *vec.Batch, memo *expr.Memo) (*vec.Vector, error) {
	if f.Arg == nil {
		return nil, nil
	}
	values, err := f.Arg.EvalWith(b, memo)
	if err != nil || !f.Func.DependsOnOrder() {
		return values, err
	}
	keys, err := rowsort.Keys(f.Order, b)
	if err != nil {
		return nil, err
	}
	if f.Distinct {
		b = &vec.Batch{Rows: b.Rows} // leave out the span: with its row's position in the key, no value would equal another
	}
	return Placed(values, rowsort.Encode(keys, b)), nil
}

// PlacedType is the type that Placed gives.
func PlacedType(value vec.Type) vec.Type {
	return vec.Struct(vec.Schema{{Name: "place", Type: vec.Bytes}, {Name: "value", Type: value}})
}

// Placed pairs each value with its place, which is its row's sort key from rowsort.Encode. The pairs compare by place
// and, where places are equal, by value.
func Placed(values, places *vec.Vector) *vec.Vector {
	return &vec.Vector{Type: PlacedType(values.Type), Len: values.Len, Nulls: values.Nulls, Children: []*vec.Vector{places, values}}
}

// Holistic reports whether the function needs all of a group's values at once, and so has no Accumulator.
func (f Function) Holistic() bool {
	return f.isQuantile() || f.Func == expr.StringAgg || f.Func == expr.List || f.Func == expr.Mode
}

func (f Function) isQuantile() bool {
	return f.Func == expr.QuantileCont || f.Func == expr.QuantileDisc
}

// WithoutNulls drops the rows in which the first column is null, since aggregates ignore those.
func WithoutNulls(ids []int32, cols ...*vec.Vector) ([]int32, []*vec.Vector) {
	if cols[0] == nil || cols[0].Nulls == nil {
		return ids, cols
	}
	rows := vec.Where(nil, cols[0].Nulls, false)
	kept := (&vec.Batch{Cols: cols}).Gather(rows).Cols
	kept[0].Nulls = nil
	for i, row := range rows {
		rows[i] = ids[row]
	}
	return rows, kept
}

// setNull marks a row of a vector that is being filled in.
func setNull(v *vec.Vector, row int) {
	if v.Nulls == nil {
		v.Nulls = make([]bool, v.Len)
	}
	v.Nulls[row] = true
}
