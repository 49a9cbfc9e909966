package property

import (
	"cmp"
	"math"
	"slices"
)

// This file holds the oracle for whether a run fails. Every table has the same four columns of ints, so that any operator
// can read any other. A table knows, for each column and for the rows themselves, how many rows come before the first that
// could not be computed.

// cells is a row of the columns cellNames. The last of those is never computed, so it cannot fail.
type cells [4]int

var cellNames = []string{"a", "b", "c", "id"}

const (
	// theRows is the index in partial.sound for the rows themselves.
	theRows = len(cells{})
	// intact says that no row has failed.
	intact = math.MaxInt
	// doomed says that a step which reads all of its input has met a bad row, so that no limit below can help.
	doomed = -1
)

// partial is an ordered table in which some rows may have failed.
type partial struct {
	rows  []cells
	sound [theRows + 1]int
}

func whole(rows []cells) partial {
	return partial{rows, [...]int{intact, intact, intact, intact, intact}}
}

// fails reports whether reading some columns to their end fails.
func (p partial) fails(columns ...int) bool {
	return slices.ContainsFunc(append(columns, theRows), func(c int) bool { return p.sound[c] != intact })
}

// moved gives each failure a new place.
func (p partial) moved(rows []cells, to func(place int) int) partial {
	p.rows = rows
	for c, place := range p.sound {
		if place != intact && place != doomed {
			p.sound[c] = to(place)
		}
	}
	return p
}

// firstWhere returns the place of the first row that passes a test, or intact.
func (p partial) firstWhere(test func(cells) bool) int {
	if i := slices.IndexFunc(p.rows, test); i >= 0 {
		return i
	}
	return intact
}

// derive copies one column to another, and fails on the rows that are bad.
func (p partial) derive(to, from int, bad func(cells) bool) partial {
	p.sound[to] = min(p.sound[from], p.firstWhere(bad))
	p.rows = slices.Clone(p.rows)
	for i := range p.rows {
		p.rows[i][to] = p.rows[i][from]
	}
	return p
}

func (p partial) filter(keeps, bad func(cells) bool, reads ...int) partial {
	p.sound[theRows] = min(p.sound[theRows], p.firstWhere(bad))
	for _, c := range reads {
		p.sound[theRows] = min(p.sound[theRows], p.sound[c])
	}
	kept := func(rows []cells) []cells {
		return slices.DeleteFunc(slices.Clone(rows), func(r cells) bool { return !keeps(r) })
	}
	return p.moved(kept(p.rows), func(place int) int { return len(kept(p.rows[:place])) })
}

func (p partial) limit(offset, count int) partial {
	rows := p.rows[min(offset, len(p.rows)):min(offset+count, len(p.rows))]
	return p.moved(rows, func(place int) int {
		if count == 0 || place >= offset+count {
			return intact
		}
		return max(place-offset, 0)
	})
}

func (p partial) union(second partial) partial {
	out := second.moved(slices.Concat(p.rows, second.rows), func(place int) int { return len(p.rows) + place })
	for c, place := range p.sound {
		out.sound[c] = min(out.sound[c], place)
	}
	return out
}

// readWhole is the input of a step that takes all rows, and uses some columns whatever is wanted of it.
func (p partial) readWhole(uses ...int) partial {
	if p.fails(uses...) {
		p.sound[theRows] = doomed
	}
	return p.moved(p.rows, func(int) int { return doomed })
}

func (p partial) sort(by int) partial {
	p = p.readWhole(by)
	p.rows = slices.Clone(p.rows)
	slices.SortStableFunc(p.rows, func(x, y cells) int { return cmp.Compare(x[by], y[by]) })
	return p
}

// matchCounts joins two tables on a column of each, and gives for each key in order how many pairs it has, and the sum of
// their left rows' column summed.
func (p partial) matchCounts(right partial, key, rightKey, summed int) partial {
	totals := map[int]cells{}
	for _, l := range p.rows {
		for _, r := range right.rows {
			if k := l[key]; k == r[rightKey] {
				totals[k] = cells{k, totals[k][1] + 1, totals[k][2] + l[summed], k}
			}
		}
	}
	out := whole(nil)
	for _, row := range totals {
		out.rows = append(out.rows, row)
	}
	if p.fails(key, summed) || right.fails(rightKey) {
		out.sound[theRows] = doomed
	}
	return out.sort(0)
}
