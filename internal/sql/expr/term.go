package expr

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// term is a node of a bound expression: a constant, or an operation on other terms.
type term struct {
	typ vec.Type
	// value is the one row of a constant, which has no op.
	value *vec.Vector
	op    operation
	args  []*term
	// source is the syntax whose value the term is. It is nil for a term that binding has added, such as a conversion.
	source *Node
	// adapts marks an untyped literal: NULL, a string literal, or a list of nothing but NULLs. It takes its type from
	// its context.
	adapts bool
	// small marks an int literal that fits in 32 bits. Beside a decimal it counts as having fewer digits than other
	// ints.
	small bool
	// swells marks a result, such as repeat's, whose size depends on an argument's value and so may be huge.
	swells bool
	// canFail says that some row may have no result, at or below the term.
	canFail bool
	// total says that the term's own operation has a result for every row, whatever its arguments do.
	total bool
	// monotone says that the result only rises or only falls with each argument, while the others stay as they are. If it has
	// a result at each corner of its arguments' bounds, it then has one for all values between, and those bound it.
	monotone bool
	// repeats is the size in bytes of the constants that may be copied into each row of the result.
	repeats int
	singles vec.Singles
	// membership is set on a condition that only compares one operand with constants.
	membership *membership
	// dictionaries is set only on a kernel's term as Bound.runs gives it.
	dictionaries *dictionaryCache
	// revisions are those at or below the term.
	revisions revisions
	// failure is the error from folding a constant at or below the term. It is not reported at once, because the term
	// may be in a branch that can never be reached.
	failure error
}

// operation computes a term for a frame that has at least one row.
type operation interface {
	eval(t *term, f frame) (*vec.Vector, error)
}

// picker is an operation that finds the rows for which it is true without computing a vector. See term.pick.
type picker interface {
	pick(t *term, f frame, out []int32) ([]int32, error)
}

func constant(v *vec.Vector) *term {
	t := &term{typ: v.Type, value: v}
	if v.Type.Varies() {
		t.repeats = v.Weight()
	}
	return t
}

func integer(t vec.Type, value int64) *term {
	return constant(&vec.Vector{Type: t, Len: 1, Ints: []int64{value}})
}

func boolean(value bool) *term {
	return constant(&vec.Vector{Type: vec.Boolean, Len: 1, Bools: []bool{value}})
}

func null(t vec.Type) *term { return constant(vec.AllNull(t, 1)) }

func (t *term) isNull() bool { return t.value != nil && t.value.IsNull(0) }

// isValue reports whether the term is a constant other than null.
func (t *term) isValue() bool { return t.value != nil && !t.value.IsNull(0) }

// apply makes a term, which is a constant if all of its arguments are.
func apply(typ vec.Type, op operation, args ...*term) *term {
	t := &term{typ: typ, op: op, args: args, canFail: canFail(op, args), total: isTotal(op)}
	for _, arg := range args {
		t.revisions |= arg.revisions
		if arg.value != nil && typ.Varies() {
			t.repeats += arg.repeats
		}
	}
	for _, arg := range args {
		if arg.failure != nil {
			t.failure = arg.failure
			return t
		}
	}
	if slices.ContainsFunc(args, func(arg *term) bool { return arg.value == nil }) {
		return t
	}
	v, err := t.eval(frame{batch: &vec.Batch{Rows: 1}})
	if err != nil {
		t.failure = err
		return t
	}
	return constant(v.Plain())
}

// eval returns a value for each row of the frame.
func (t *term) eval(f frame) (*vec.Vector, error) {
	switch n := f.len(); {
	case n == 0:
		return vec.New(t.typ, 0), nil
	case n > 1 && !f.whole && n*t.repeats > pieceBytes:
		return nil, ErrTooHeavy
	case t.value == nil && t.typ.Varies() && !f.whole:
		return t.evalWeighed(f)
	case t.value == nil:
		return t.op.eval(t, f)
	case t.typ.Layout() == vec.LayoutBytes && n > 1:
		coded := *t.value
		coded.Codes = []int32{0}
		return coded.Gather(make([]int32, n)), nil
	default:
		return t.value.Gather(make([]int32, n)), nil
	}
}

// operand is eval, except that it leaves a constant as one row. Index the result through mask.
func (t *term) operand(f frame) (*vec.Vector, error) {
	if t.value != nil {
		return t.value, nil
	}
	return t.eval(f)
}

// operands computes the arguments, each as an operand.
func (t *term) operands(f frame) (args []*vec.Vector, err error) {
	args = make([]*vec.Vector, len(t.args))
	for i, arg := range t.args {
		if args[i], err = arg.operand(f); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// over evaluates a term that reads column(0), column(1) and so on from the given vectors.
func (t *term) over(columns ...*vec.Vector) (*vec.Vector, error) {
	return t.eval(frame{batch: &vec.Batch{Cols: columns, Rows: columns[0].Len}, whole: true})
}

// mask returns m such that row i of an operand is at index i&m. It is 0 for a constant, which has one row, and
// otherwise has all bits set.
func mask(v *vec.Vector) int { return -vec.Bit(v.Len > 1) }

// pick writes to out the rows of the frame for which a condition is true. out has room for all of them, and may be
// f.rows.
func (t *term) pick(f frame, out []int32) ([]int32, error) {
	if p, ok := t.op.(picker); ok && f.len() > 0 {
		return p.pick(t, f, out)
	}
	v, err := t.eval(f)
	if err != nil {
		return nil, err
	}
	return f.keep(v, out), nil
}
