package window

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// This file holds how a window gives only the first rows of each partition, without sorting most of the others.

// numberColumn returns the column of the row numbers or ranks, if those are all that the window computes. Only then do the
// first rows of a partition get the same values without the rest.
func (p *plan) numberColumn() (column int, ok bool) {
	if len(p.assignments) != 1 || len(p.orderBy) == 0 {
		return 0, false
	}
	a := p.assignments[0]
	numbers := len(a.calls) == 1 && (a.calls[0].Func == expr.RowNumber || a.calls[0].Func == expr.Rank)
	return a.column, numbers && a.value != nil && a.value.IsColumn(a.width)
}

// leaders is a worker of the first step. It holds the rows that may be among their partition's first, and at the end passes
// on those that still are. If memory runs short it does so early, and starts afresh.
type leaders struct {
	*plan
	*ops.Task
	groups  *hashtable.Groups
	cutoffs *rowsort.Cutoffs
	held    []contenders
	size    int
	scratch []int32
}

// contenders are some rows with their span, their first sort key and their partitions' numbers.
type contenders struct {
	rows   *vec.Batch
	key    rowsort.Key
	groups []int32
}

func (p *plan) pickLeaders(t *ops.Task) error {
	l, claim := &leaders{plan: p, Task: t}, t.Space.Claim()
	defer claim.Release()
	l.reset()
	err := t.ReadInPieces(func(b *vec.Batch) error {
		if err := l.take(b); err != nil {
			return err
		}
		if claim.Fit(l.size+l.groups.Size()+l.cutoffs.Size()) && !l.groups.NearlyFull() {
			return nil
		}
		defer claim.Release()
		return l.flush()
	})
	if err != nil {
		return err
	}
	return l.flush()
}

func (l *leaders) reset() {
	l.groups = hashtable.NewGroups(l.in.Schema.Pick(l.partitionBy).Types())
	l.cutoffs = rowsort.NewCutoffs(int(l.keepRanks))
	l.held = nil
	l.size = 0
}

func (l *leaders) take(b *vec.Batch) error {
	if b.Rows == 0 {
		l.Emit(0, b)
		return nil
	}
	keys, err := rowsort.Keys(l.orderBy, b)
	if err != nil {
		return err
	}
	groups, err := l.groups.Assign(b.Pick(l.partitionBy), b.Rows)
	if err != nil {
		return err
	}
	l.scratch = l.cutoffs.Admit(keys[0], groups, l.scratch)
	rows, keys := rowsort.Gather(b, keys[:1], l.scratch)
	if rows.Rows == 0 {
		l.Emit(0, rows)
		return nil
	}
	c := contenders{rows: rows, key: keys[0]}
	for _, row := range l.scratch {
		c.groups = append(c.groups, groups[row])
	}
	l.held = append(l.held, c)
	l.size += c.rows.Size() + c.key.Values.Size() + 4*len(c.groups)
	return nil
}

func (l *leaders) flush() error {
	defer l.reset()
	for _, c := range l.held {
		l.scratch = l.cutoffs.Unbeaten(c.key, c.groups, l.scratch)
		if err := l.Send(0, c.rows.Gather(l.scratch)); err != nil {
			return err
		}
	}
	return nil
}

// dropLaterRanks returns the rows of a computed batch whose numbers are kept.
func (p *plan) dropLaterRanks(b *vec.Batch) *vec.Batch {
	numbers := b.Cols[p.assignments[0].column].Ints
	return b.Gather(slices.DeleteFunc(vec.Sequence(nil, b.Rows), func(row int32) bool { return numbers[row] > p.keepRanks }))
}
