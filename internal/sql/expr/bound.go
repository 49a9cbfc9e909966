package expr

import (
	"errors"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/vec"
)

// Bound is an expression that has been checked against a schema. Many goroutines may use it at once.
type Bound struct {
	root *term
	// runs returns root as it is evaluated, and whether that recalls common sub-expressions. It finds them on first use.
	runs    func() (*term, bool)
	columns []int
	random  bool
	swells  bool
	// revisions also includes those of the aggregates and window functions whose results the expression reads.
	revisions revisions
	// forecast returns the statistics predicate behind Could, which it builds on first use. Only BindCondition sets it.
	forecast func() forecast
}

func newBound(root *term) *Bound {
	b := &Bound{root: root}
	b.runs = sync.OnceValues(func() (*term, bool) { return Together([]*Bound{b}, nil)[0].runs() })
	for todo := []*term{root}; len(todo) > 0; {
		t := todo[len(todo)-1]
		todo = append(todo[:len(todo)-1], t.args...)
		b.swells = b.swells || t.swells
		if _, ok := t.op.(random); ok {
			b.random = true
		}
		if c, ok := t.op.(column); ok && c != subject {
			b.columns = append(b.columns, int(c))
		}
	}
	return b
}

// Type returns the type of the result.
func (b *Bound) Type() vec.Type { return b.root.typ }

// Field describes a column that holds the result. Its type is unknown for a nil Bound.
func (b *Bound) Field(name string) vec.Field {
	if b == nil {
		return vec.Field{Name: name}
	}
	return vec.Field{Name: name, Type: b.root.typ, Singles: b.root.singles}
}

// Revisions names the ways in which the expression may give another result than it did in an earlier build. They belong
// in its operator's key.
func (b *Bound) Revisions() []string { return b.revisions.names() }

// Mark marks the columns that the expression reads.
func (b *Bound) Mark(used vec.Columns) {
	for _, c := range b.columns {
		used[c] = true
	}
}

// Columns returns the columns that the expression reads, in ascending order.
func (b *Bound) Columns() []int { return slices.Compact(slices.Sorted(slices.Values(b.columns))) }

// Conjuncts returns the operands of a top-level AND, or else the whole condition, as conditions that can each be
// applied alone: every row that passes the whole passes each of them. It leaves out those that are random or constant,
// those that may rely on another to keep them from rows for which they would take much memory, and all that follow one
// that can fail, since they could drop the row on which it does.
func (b *Bound) Conjuncts() (all []*Bound) {
	parts := []*term{b.root}
	if isAnd(b.root.op) {
		parts = b.root.args
	}
	for _, part := range parts {
		if one := newBound(part); one.StandsAlone() {
			all = append(all, one)
		}
		if part.canFail {
			break
		}
	}
	return all
}

// StandsAlone reports whether a condition reads a column, is not random, and cannot take much memory for a single row.
func (b *Bound) StandsAlone() bool { return !b.random && !b.swells && len(b.columns) > 0 }

func isAnd(op operation) bool {
	c, ok := op.(connective)
	return ok && !c.decisive
}

// IsColumn reports whether the expression is just the column with an index.
func (b *Bound) IsColumn(index int) bool {
	c, ok := b.root.op.(column)
	return ok && int(c) == index
}

// Constant reports whether the expression is the same for every row.
func (b *Bound) Constant() bool { return len(b.columns) == 0 && !b.random }

// Eval returns the value for each row, as an immutable vector. The batch needs only the columns that Mark marks.
// It fails with ErrTooHeavy if the values together are far larger than the batch; see InPieces.
func (b *Bound) Eval(batch *vec.Batch) (*vec.Vector, error) { return b.EvalWith(batch, nil) }

// EvalWith is Eval for one of the expressions that Together has returned.
func (b *Bound) EvalWith(batch *vec.Batch, memo *Memo) (*vec.Vector, error) {
	if c, ok := b.root.op.(column); ok && batch.Cols[c] != nil {
		return batch.Cols[c], nil
	}
	t, f := b.start(batch, memo)
	v, err := t.eval(f)
	if errors.Is(err, ErrTooHeavy) {
		return b.evalInPieces(batch)
	}
	return v, err
}

// start returns the term to evaluate and the frame of a whole batch. Without a memo, it makes one if the term needs it.
func (b *Bound) start(batch *vec.Batch, memo *Memo) (*term, frame) {
	t, recalls := b.runs()
	if !recalls {
		return t, frame{batch: batch}
	}
	if memo == nil {
		memo = new(Memo)
	}
	return t, memo.frame(batch)
}

// Select returns the rows for which a condition is true, in ascending order. It reuses scratch, which may be nil.
func (b *Bound) Select(batch *vec.Batch, scratch []int32) ([]int32, error) {
	t, f := b.start(batch, nil)
	rows, err := t.pick(f, slices.Grow(scratch[:0], batch.Rows)[:batch.Rows])
	if errors.Is(err, ErrTooHeavy) {
		return b.selectInPieces(batch, scratch)
	}
	return rows, err
}

// Evaluate returns the value of an expression that is the same for every row, as a vector of one.
func Evaluate(n *Node, s Scope) (*vec.Vector, error) {
	bound, err := Bind(n, s)
	if err != nil {
		return nil, err
	}
	if !bound.Constant() {
		return nil, errors.New("it must be a constant")
	}
	v, err := bound.Eval(&vec.Batch{Rows: 1})
	if err != nil {
		return nil, err
	}
	return v.Plain(), nil
}
