package worker

import (
	"slices"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/ops"
)

// pushRuntimeFilters hands each of a step's runtime filters to the source that its columns come from, so that the
// source can drop rows that the step would drop anyway. The filter has no effect until the step publishes its test, as
// a join does once its table is built.
func (f *fragment) pushRuntimeFilters(s *stage) {
	tests := make([]atomic.Pointer[ops.Test], len(s.step.RuntimeFilters))
	for i, columns := range s.step.RuntimeFilters {
		path, columns := pathToSource(s, columns)
		if path == nil {
			continue
		}
		source := path[len(path)-1]
		s.env.Publish = func(filter int, test ops.Test) { tests[filter].Store(&test) }
		source.env.RuntimeFilters = append(source.env.RuntimeFilters, &ops.RuntimeFilter{Columns: columns, OneSided: s.step.OneSided, Test: func() ops.Test {
			// After an update the steps may want other rows. A copy that is stored on the path needs all rows, until it
			// is given up.
			test := tests[i].Load()
			if test == nil || f.revised.Load() || slices.ContainsFunc(path, func(s *stage) bool { return s.copyBudget != nil && !s.copyBudget.givenUp.Load() }) {
				return nil
			}
			return *test
		}})
		source.filterPaths = append(source.filterPaths, path...)
		source.env.Thinned = source.markThinned
	}
}

// pathToSource follows some of a step's input columns upstream to a source. It returns the stages on the way, nearest
// first and the source last, and the columns' indexes in the source. It returns nil if a column is computed on the way,
// if the input is read from storage, or if the rows are needed elsewhere: by another consumer, or by a stored port
// other than a copy that may be given up. It also does if a step on the way could fail on a row that the filter drops.
func pathToSource(s *stage, columns []int) (path []*stage, _ []int) {
	columns = slices.Clone(columns)
	for {
		s = s.upstream[0]
		if s.task == nil || len(s.task.Outputs) != 1 || s.links != 1 || s.task.Outputs[0].Location != "" && s.copyBudget == nil {
			return nil, nil
		}
		if s.step.CanFail(s.task.Outputs[0].Columns) {
			return nil, nil
		}
		path = append(path, s)
		if len(s.upstream) == 0 {
			return path, columns
		}
		for i, column := range columns {
			if s.step.Origins == nil || s.step.Origins[column] == ops.Made {
				return nil, nil
			}
			columns[i] = s.step.Origins[column]
		}
	}
}

// markThinned is called when a source's runtime filters drop rows. It marks the stages on the filters' paths, which
// then give fewer rows than they would if they were stored.
func (s *stage) markThinned() {
	if !s.thinned.Load() {
		for _, below := range s.filterPaths {
			below.thinned.Store(true)
		}
	}
}
