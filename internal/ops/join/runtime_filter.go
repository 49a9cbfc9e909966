package join

import (
	"sync"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// leftOrigins is the probe's Origins. Every left row matters if right rows come out on their own, or if it could fail.
func (j *join) leftOrigins(width int) (origins []int) {
	for c := 0; c < width && !j.sweeps() && !j.canFail(); c++ {
		origins = append(origins, j.origins[c].left)
		if j.origins[c].right != none {
			origins[c] = ops.Made
		}
	}
	return origins
}

// runtimeFilters has the left keys, unless left rows without a match come out.
func (j *join) runtimeFilters() [][]int {
	if j.unmatchedLeft || len(j.leftKeys) == 0 {
		return nil
	}
	var columns []int
	for _, key := range j.leftKeys {
		columns = append(columns, key.column)
	}
	return [][]int{columns}
}

var hashers = sync.Pool{New: func() any { return new(vec.Hasher) }}

// runtimeFilter returns the test that turns away most left rows which an indexed table has no match for.
func (p *probe) runtimeFilter(t *table) ops.Test {
	return func(cols []*vec.Vector, n int, scratch []int32) []int32 {
		keys, ok := converted(cols, p.leftKeys)
		if !ok {
			return vec.Sequence(scratch, n)
		}
		hasher := hashers.Get().(*vec.Hasher)
		defer hashers.Put(hasher)
		return t.index.Likely(keys, t.hashes(hasher, keys, n), scratch)
	}
}

// converted returns one side's keys in their common types. It is not ok if one does not fit.
func converted(cols []*vec.Vector, keys []key) (_ []*vec.Vector, ok bool) {
	values := make([]*vec.Vector, len(cols))
	for k, col := range cols {
		var err error
		if values[k], err = keys[k].conversion.Apply(col); err != nil {
			return nil, false
		}
	}
	return values, true
}
