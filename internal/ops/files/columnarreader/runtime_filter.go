package columnarreader

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/format/columnar"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

const (
	// leastFiltered is the fewest rows for which a part is worth filtering.
	leastFiltered = 32 << 10
	// wholeShare is the unit of a filter's pass rate: a rate of wholeShare means that every row passes.
	wholeShare = 1024
	// paysUpTo is the highest pass rate at which a filter saves more decoding than it costs.
	paysUpTo = 400
	// retryEvery is how often, in batches, a filter that does not pay is tried again, since the data may change.
	retryEvery = 16
)

// runtimeFilter is one of the step's runtime filters, as it applies to one part.
type runtimeFilter struct {
	*ops.RuntimeFilter
	// uses has the place of each of the filter's columns among the part's Uses.
	uses []int
	// passed is the filter's recent pass rate over all workers, as of the start of the batch.
	passed int32
}

// filtering is what a part keeps between batches to apply runtime filters.
type filtering struct {
	runtimeFilters []runtimeFilter
	batches        int
	scratch        []int32
}

// findRuntimeFilters keeps the runtime filters whose columns the file has.
func (p *partScan) findRuntimeFilters() {
	for _, s := range p.env.RuntimeFilters {
		found := runtimeFilter{RuntimeFilter: s}
		for _, column := range s.Columns {
			found.uses = append(found.uses, slices.IndexFunc(p.Uses, func(u columnar.Use) bool { return u.Column == &p.table.columns[column].Column }))
		}
		if p.Size >= leastFiltered && !slices.Contains(found.uses, -1) {
			p.runtimeFilters = append(p.runtimeFilters, found)
		}
	}
}

// DropsAll implements columnar.Scan.
func (p *partScan) DropsAll(extent func(columnar.Use) vec.Extent) bool {
	for _, s := range p.runtimeFilters {
		test := s.Test()
		if test == nil || len(s.uses) > 1 {
			continue
		}
		use := p.Uses[s.uses[0]]
		known := extent(use)
		values := known.Bounds // a one-sided filter rejects every value if it rejects the least and the greatest
		if !s.OneSided {
			values = allBetween(known.Bounds, p.Size/rowsPerTried)
		}
		rejects := func(v *vec.Vector) bool { return v != nil && len(test([]*vec.Vector{v}, v.Len, nil)) == 0 }
		if (known.OnlyNulls || rejects(values)) && (known.NoNulls || rejects(vec.AllNull(use.Goal.Type, 1))) {
			p.env.Thinned()
			return true
		}
	}
	return false
}

const (
	// A part is worth one try of a filter for so many of its rows, and mostTried in all.
	rowsPerTried = 16
	mostTried    = 4096
)

// allBetween returns every value within some bounds, or nil if there are more than a limit, or they cannot be counted.
func allBetween(bounds *vec.Vector, most int64) *vec.Vector {
	if bounds == nil || bounds.Type.Layout() != vec.LayoutInts {
		return nil
	}
	span := uint64(bounds.Ints[1] - bounds.Ints[0])
	if span >= uint64(min(most, mostTried)) {
		return nil
	}
	values := vec.New(bounds.Type, int(span)+1)
	for i := range values.Ints {
		values.Ints[i] = bounds.Ints[0] + int64(i)
	}
	return values
}

// Tests implements columnar.Scan.
func (p *partScan) Tests(use int) bool {
	return slices.ContainsFunc(p.runtimeFilters, func(s runtimeFilter) bool { return slices.Contains(s.uses, use) })
}

// Filter implements columnar.Scan. It decodes the columns of the most selective filter first, and each later column
// only for the rows that are left. Rows are dropped only if a filter rejects more than a quarter of them.
func (p *partScan) Filter(n int, read func(use int, rows []int32) (*vec.Vector, error)) (b *vec.Batch, rows []int32, err error) {
	b = &vec.Batch{Cols: make([]*vec.Vector, len(p.Uses)), Rows: n}
	for i := range p.runtimeFilters {
		p.runtimeFilters[i].passed = p.runtimeFilters[i].Passed.Load()
	}
	slices.SortStableFunc(p.runtimeFilters, func(x, y runtimeFilter) int { return int(x.passed - y.passed) })
	for _, s := range p.runtimeFilters {
		test := s.Test()
		if test == nil || b.Rows == 0 || s.passed > paysUpTo && (p.batches+p.Index)%retryEvery != 0 {
			continue
		}
		for _, use := range s.uses {
			if b.Cols[use] != nil {
				continue
			}
			if b.Cols[use], err = read(use, rows); err != nil {
				return nil, nil, err
			}
		}
		if !slices.Contains(b.Cols, nil) && rows == nil {
			break // once every column is decoded in full, filtering saves nothing
		}
		p.scratch = test(b.Pick(s.uses), b.Rows, p.scratch)
		s.Passed.Store((s.passed + int32(wholeShare*len(p.scratch)/b.Rows)) / 2)
		if 4*len(p.scratch) < 3*b.Rows {
			b = b.Gather(p.scratch)
			rows = narrowed(rows, p.scratch)
			p.env.Thinned()
		}
	}
	p.batches++
	return b, rows, nil
}

// narrowed returns the elements of rows at the places in kept, reusing its memory. A nil rows stands for 0, 1, 2 and so
// on, so the result is never nil.
func narrowed(rows, kept []int32) []int32 {
	if rows == nil {
		return append([]int32{}, kept...)
	}
	for i, k := range kept {
		rows[i] = rows[k]
	}
	return rows[:len(kept)]
}
