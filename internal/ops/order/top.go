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

// top tells which rows cannot be among a sort's first. All of the sort's workers share it.
type top struct {
	threshold *rowsort.Threshold
	key       expr.SortKey
	// publish is the step's Env.Publish.
	publish   func(runtimeFilter int, test ops.Test)
	published sync.Once
}

func newTop(by []expr.SortKey, first int64, env ops.Env) *top {
	return &top{threshold: rowsort.NewThreshold(int(first)), key: by[0], publish: env.Publish}
}

// publishOnceSet publishes the runtime filter on the first key, as soon as that turns any row away. It then follows the
// threshold as that falls.
func (t *top) publishOnceSet() {
	if t.publish != nil && t.threshold.IsSet() {
		t.published.Do(func() { t.publish(0, t.test) })
	}
}

func (t *top) test(cols []*vec.Vector, n int, scratch []int32) []int32 {
	return t.threshold.Unbeaten(rowsort.Key{Values: cols[0], Descending: t.key.Descending, NullsFirst: t.key.NullsFirst}, n, scratch)
}
