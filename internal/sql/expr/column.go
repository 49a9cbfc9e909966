package expr

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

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

// share evaluates a common operand only once. Its first argument is that operand, and its second is a body that may
// read it many times, as the column subject. Without it, a BETWEEN inside the operand of another would double the work
// at each level.
type share struct{}

// sharing builds a term with body, which may use its operand many times, and arranges for that operand to be evaluated
// only once.
func sharing(operand *term, body func(operand *term) (*term, error)) (*term, error) {
	if _, isColumn := operand.op.(column); isColumn || operand.value != nil {
		return body(operand)
	}
	inner, err := body(&term{typ: operand.typ, op: subject, singles: operand.singles})
	if err != nil {
		return nil, err
	}
	return apply(inner.typ, share{}, operand, inner), nil
}

func (share) enter(t *term, f frame) (frame, error) {
	v, err := t.args[0].eval(f)
	if err == nil && f.rows != nil {
		v = f.spread(v)
	}
	f.subject = v
	return f, err
}

// spread is the inverse of take: it turns a vector of the frame's rows into one that covers the whole batch. The values
// in the other rows are arbitrary, and take little memory.
func (f frame) spread(v *vec.Vector) *vec.Vector {
	if v.Type.Nested() {
		refs := make([]vec.Ref, f.batch.Rows)
		for i, row := range f.rows {
			refs[row] = vec.Ref{Part: 1, Row: int32(i)}
		}
		return vec.Interleave(v.Type, []*vec.Vector{vec.AllNull(v.Type, 1), v}, refs)
	}
	places := make([]int32, f.batch.Rows)
	for i, row := range f.rows {
		places[row] = int32(i)
	}
	if v.Type.Layout() == vec.LayoutBytes && v.Codes == nil {
		coded := *v
		coded.Codes = vec.Sequence(nil, v.Len)
		v = &coded
	}
	return v.Gather(places)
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

// combine computes a result from the whole vectors of its arguments, with which it may share memory.
type combine func(args []*vec.Vector) (*vec.Vector, error)

func (c combine) eval(t *term, f frame) (_ *vec.Vector, err error) {
	args := make([]*vec.Vector, len(t.args))
	for i, arg := range t.args {
		if args[i], err = arg.eval(f); err != nil {
			return nil, err
		}
	}
	return c(args)
}

// computedOnce is sharing for several operands.
func computedOnce(operands []*term, body func(operands []*term) (*term, error)) (*term, error) {
	var computed []*term
	standIns := slices.Clone(operands)
	for i, operand := range operands {
		if operand.value == nil {
			standIns[i] = &term{typ: operand.typ, op: column(len(computed)), singles: operand.singles}
			computed = append(computed, operand)
		}
	}
	inner, err := body(standIns)
	if err != nil || computed == nil || inner.failure != nil {
		return inner, err
	}
	over := combine(func(args []*vec.Vector) (*vec.Vector, error) { return inner.over(args...) })
	return revised(apply(inner.typ, over, computed...).failingOnlyIf(inner.canFail), inner.revisions), nil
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
