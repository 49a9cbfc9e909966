package expr

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Hazards returns parts of the expression such that it cannot fail for a row for which none of them fails. Each is as
// large as it can be while allowed accepts the columns that it reads. If some operation that can fail lies in no such
// part, ok is false. A part may fail for a row that the whole would have kept from it.
func (b *Bound) Hazards(allowed func(columns []int) bool) (parts []*Bound, ok bool) {
	for todo := []*term{b.root}; len(todo) > 0; todo = todo[1:] {
		t := todo[0]
		if !t.canFail {
			continue
		}
		part := newBound(t)
		switch {
		case !part.random && !part.swells && !t.readsSubject() && allowed(part.columns):
			parts = append(parts, part)
		case isTotal(t.op):
			todo = append(todo, t.args...)
		default:
			return nil, false
		}
	}
	return parts, true
}

// readsSubject reports whether the term reads the operand of a share that lies above it.
func (t *term) readsSubject() bool {
	switch op := t.op.(type) {
	case column:
		return op == subject
	case share:
		return t.args[0].readsSubject()
	}
	return slices.ContainsFunc(t.args, (*term).readsSubject)
}

// Try is Eval, except that it gives null for each row that has no result, and sets that row in failed.
func (b *Bound) Try(batch *vec.Batch, failed []bool) *vec.Vector {
	values, err := b.Eval(batch)
	if err == nil {
		return values
	}
	if batch.Rows == 1 {
		failed[0] = true
		return vec.AllNull(b.Type(), 1)
	}
	half := batch.Rows / 2
	values = vec.New(b.Type(), 0)
	values.Append(b.Try(batch.Slice(0, half), failed[:half]))
	values.Append(b.Try(batch.Slice(half, batch.Rows), failed[half:]))
	return values
}
