package expr

import "slices"

// CanFail reports whether there may be a row for which the expression has no result. When in doubt, it says that there
// may. An expression that cannot fail may be computed for more rows or for fewer, without changing whether a run fails.
// A nil Bound cannot fail.
func (b *Bound) CanFail() bool { return b != nil && b.root.canFail }

// CanFail is like Bound.CanFail.
func (c Conversion) CanFail() bool { return c.root != nil && c.root.canFail }

// canFail reports whether an operation, or one of its arguments, may have no result for some row.
func canFail(op operation, args []*term) bool {
	return !isTotal(op) || slices.ContainsFunc(args, func(arg *term) bool { return arg.canFail })
}

// isTotal reports whether an operation is known to have a result for any values of its arguments.
func isTotal(op operation) bool {
	switch op := op.(type) {
	case *kernel:
		return (op.total || op.lenient) && !op.joins
	case connective, firstTrue, firstValue, byNumber, rangeTest, share, view:
		return true
	}
	return false
}

// failingOnlyIf is for a term whose own operation is known to have a result for every row, unless doubt is set.
func (t *term) failingOnlyIf(doubt bool) *term {
	if t.value == nil && t.failure == nil {
		t.total = !doubt
		t.canFail = doubt || slices.ContainsFunc(t.args, func(arg *term) bool { return arg.canFail })
	}
	return t
}
