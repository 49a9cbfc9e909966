package hashtable

import "github.com/reprise-flow/reprise/internal/vec"

// Runs are sought in a batch only if at most mostSampledRuns begin among its first sampledRows rows.
const sampledRows, mostSampledRuns = 64, 40

// runFinder avoids hashing every row of a batch in which equal keys come together, as they do below a sort, or below a
// join that gave a row several partners.
type runFinder struct{ codes, firsts, same, before, differing []int32 }

// runs returns firsts, the first row of each run of equal keys, and codes, an index into firsts for every row. If runs are short,
// few is false.
func (r *runFinder) runs(cols []*vec.Vector, n int) (codes, firsts []int32, few bool) {
	if n < 2*sampledRows {
		return nil, nil, false
	}
	r.find(cols, sampledRows)
	if len(r.firsts) > mostSampledRuns {
		return nil, nil, false
	}
	r.find(cols, n)
	return r.codes, r.firsts, true
}

// find sets codes and firsts for the first n rows.
func (r *runFinder) find(cols []*vec.Vector, n int) {
	// same has the rows that equal the one before them, in the columns so far.
	r.same = vec.Resize(r.same, n-1)
	r.before = vec.Sequence(r.before, n-1)
	for i := range r.same {
		r.same[i] = int32(i + 1)
	}
	for _, col := range cols {
		r.differing = vec.Mismatches(r.differing[:0], col, r.same, col, r.before)
		r.same = withoutPlaces(r.same, r.differing)
		r.before = withoutPlaces(r.before, r.differing)
	}
	r.codes = vec.Resize(r.codes, n)
	clear(r.codes)
	for _, row := range r.same {
		r.codes[row] = 1
	}
	r.firsts = vec.Resize(r.firsts, n)
	count := int32(0)
	for row, repeats := range r.codes {
		r.firsts[count] = int32(row)
		count += 1 - repeats
		r.codes[row] = count - 1
	}
	r.firsts = r.firsts[:count]
}

// withoutPlaces removes the elements at some places from a list of rows, in place.
func withoutPlaces(rows, places []int32) []int32 {
	if len(places) == 0 {
		return rows
	}
	for _, place := range places {
		rows[place] = -1
	}
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += vec.Bit(row >= 0)
	}
	return rows[:kept]
}
