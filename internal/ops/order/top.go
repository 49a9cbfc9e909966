package order

import (
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// topFilters returns the RuntimeFilters of a sort that keeps only its first rows. It has one if the first key is a column.
// A key that can fail must see every row, so then it has none.
func topFilters(by []expr.SortKey) [][]int {
	if len(by) == 0 || slices.ContainsFunc(by, func(key expr.SortKey) bool { return key.Value == nil || key.Value.CanFail() }) {
		return nil
	}
	columns := by[0].Value.Columns()
	if len(columns) != 1 || !by[0].Value.IsColumn(columns[0]) {
		return nil
	}
	return [][]int{columns}
}

// top drops the rows that cannot be among a sort's first. All of the sort's workers share it.
type top struct {
	threshold *rowsort.Threshold
	// publish is the step's Env.Publish.
	publish   func(runtimeFilter int, test ops.Test)
	published sync.Once
}

// admit counts a batch, and returns those of its rows that are not beaten yet, with their keys.
func (t *top) admit(b *vec.Batch, keys []rowsort.Key) (*vec.Batch, []rowsort.Key) {
	rows := t.threshold.Admit(keys[0], b.Rows, nil)
	if t.publish != nil && t.threshold.IsSet() {
		t.published.Do(func() { t.publish(0, t.test(keys[0].Descending, keys[0].NullsFirst)) })
	}
	if len(rows) == b.Rows {
		return b, keys
	}
	return rowsort.Gather(b, keys, rows)
}

// test returns the runtime filter on the first key. It follows the threshold as that falls.
func (t *top) test(descending, nullsFirst bool) ops.Test {
	return func(cols []*vec.Vector, n int, scratch []int32) []int32 {
		return t.threshold.Unbeaten(rowsort.Key{Values: cols[0], Descending: descending, NullsFirst: nullsFirst}, n, scratch)
	}
}
