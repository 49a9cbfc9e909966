package expr

import "github.com/reprise-flow/reprise/internal/vec"

// column reads the batch's column of that index, or the frame's subject.
type column int

const subject column = -1

// whole returns the column for every row of the batch.
func (c column) whole(f frame) *vec.Vector {
	if c == subject {
		return f.subject
	}
	return f.batch.Cols[c]
}

func (c column) eval(_ *term, f frame) (*vec.Vector, error) { return f.take(c.whole(f)), nil }

// share computes its first argument once, and then its second, which may read the first many times as the subject.
// Without it, a BETWEEN inside the operand of another would double the work at each level.
type share struct{}

// sharing returns what body makes of a stand-in for operand.
func sharing(operand *term, body func(operand *term) (*term, error)) (*term, error) {
	if len(operand.args) == 0 {
		return body(operand)
	}
	inner, err := body(&term{typ: operand.typ, op: subject})
	if err != nil {
		return nil, err
	}
	return apply(inner.typ, share{}, operand, inner), nil
}

func (share) enter(t *term, f frame) (frame, error) {
	v, err := t.args[0].eval(f)
	if err == nil && f.rows != nil {
		spread := make([]int32, f.batch.Rows)
		for i, row := range f.rows {
			spread[row] = int32(i)
		}
		if v.Type.Layout() == vec.LayoutBytes && v.Codes == nil {
			// Codes spare the other rows a copy of the first value.
			coded := *v
			coded.Codes = frame{batch: &vec.Batch{Rows: v.Len}}.positions()
			v = &coded
		}
		v = v.Gather(spread)
	}
	f.subject = v
	return f, err
}

func (s share) eval(t *term, f frame) (*vec.Vector, error) {
	f, err := s.enter(t, f)
	if err != nil {
		return nil, err
	}
	return t.args[1].eval(f)
}

func (s share) pick(t *term, f frame, out []int32) ([]int32, error) {
	f, err := s.enter(t, f)
	if err != nil {
		return nil, err
	}
	return t.args[1].pick(f, out)
}

// view turns its argument's vector into one that may share its memory. It sees null rows too, and cannot fail.
type view func(v *vec.Vector) *vec.Vector

func (w view) eval(t *term, f frame) (*vec.Vector, error) {
	v, err := t.args[0].eval(f)
	if err != nil {
		return nil, err
	}
	return w(v), nil
}
