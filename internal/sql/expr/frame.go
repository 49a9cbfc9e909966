package expr

import "github.com/reprise-flow/reprise/internal/vec"

// frame is a selection of a batch's rows: those for which a term is evaluated. The term's result has one value for each
// of them.
type frame struct {
	batch *vec.Batch
	// rows are ascending positions in the batch, or nil for all of them.
	rows []int32
	// subject is the operand of the nearest enclosing share. It has a value for each row of the batch.
	subject *vec.Vector
	// memo has the batch's common sub-expressions. If it is nil, each is computed wherever it stands.
	memo *Memo
	// whole says that the batch cannot be evaluated in smaller pieces, as when its rows are the elements of one list.
	// Terms then do not check their size for ErrTooHeavy.
	whole bool
}

func (f frame) len() int {
	if f.rows == nil {
		return f.batch.Rows
	}
	return len(f.rows)
}

// narrow returns the frame of some of f's rows.
func (f frame) narrow(rows []int32) frame {
	switch len(rows) {
	case f.len():
	case 0:
		f.rows = []int32{}
	default:
		f.rows = rows
	}
	return f
}

// positions returns the rows in a slice that the caller may change.
func (f frame) positions() []int32 {
	rows := make([]int32, f.len())
	if copy(rows, f.rows) == 0 {
		for i := range rows {
			rows[i] = int32(i)
		}
	}
	return rows
}

// take returns the frame's rows of a vector that covers the whole batch.
func (f frame) take(v *vec.Vector) *vec.Vector {
	if f.rows == nil {
		return v
	}
	return v.Gather(f.rows)
}

// keep writes to out the rows for which a boolean result is true. out may be f.rows.
func (f frame) keep(v *vec.Vector, out []int32) []int32 {
	kept := 0
	if f.rows == nil {
		for i, value := range v.Bools {
			out[kept] = int32(i)
			kept += vec.Bit(value)
		}
		return dropNulls(out[:kept], v.Nulls)
	}
	for i, row := range f.rows {
		out[kept] = row
		kept += vec.Bit(v.Bools[i]) &^ vec.Bit(v.IsNull(i))
	}
	return out[:kept]
}

// dropNulls removes the null rows from a list, in place.
func dropNulls(rows []int32, nulls []bool) []int32 {
	if nulls == nil {
		return rows
	}
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += 1 - vec.Bit(nulls[row])
	}
	return rows[:kept]
}

// without removes some of an ascending list's rows from it, in place.
func without(rows, some []int32) []int32 {
	kept := 0
	seen := 0
	i := 0
	for ; seen < len(some); i++ {
		found := vec.Bit(rows[i] == some[seen])
		rows[kept] = rows[i]
		kept = kept + 1 - found
		seen = seen + found
	}
	return append(rows[:kept], rows[i:]...)
}
