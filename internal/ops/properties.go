package ops

import "github.com/reprise-flow/reprise/internal/vec"

// Properties are all that rewrites know of an operator. Bind declares them in its Binder. The zero value promises
// nothing, so no rewrite changes such an operator or what it is given.
type Properties struct {
	// RowWise says that each output row comes from one input row alone, and keeps that row's place in the order.
	RowWise bool
	// KeepsRows says that the operator is RowWise, and gives exactly one row for each.
	KeepsRows bool
	// Hazards are the parts of its work that may fail. An operator that has Copies must declare them all.
	Hazards []Hazard
	// IgnoresOrder says that its outputs are the same whatever the order of its inputs.
	IgnoresOrder bool
	// ReadsFirst, if it is positive, is how many of its input's first rows are all that it reads.
	ReadsFirst int64
	// PassesAbove is set by a filter. It reports whether a row could pass whose value in a column of ints is above a number.
	PassesAbove func(column int, number int64) bool
	// Copies has, for each input, the column of it that each output column is a copy of, or Made.
	Copies [][]int
	// Conjuncts are those of a filter's or a join's condition.
	Conjuncts []Conjunct
	// Pairing is set by a join.
	Pairing *Pairing
	// LooksUp says that each output row comes from one row of the first input, and depends on all rows of the others.
	LooksUp bool
	// Concatenates says that it gives each row of each of its inputs once.
	Concatenates bool
	// Keys are the input's columns that divide its rows into groups or partitions, of which each is computed on its own.
	Keys []int
	// Groups says that it gives one row for each combination of values of its Keys.
	Groups bool
	// ComputesKeys says that expressions divide those groups further, so that it may give several rows for each.
	ComputesKeys bool
	// Sorts says that it gives each row of its input once, in an order to which the absence of a row makes no difference.
	Sorts bool
	// Rereadable marks a source that is quicker to read again than to store.
	Rereadable bool
	// Estimate returns about how many rows it gives, from those of its inputs. NaN stands for unknown. If it is nil, the
	// other properties decide, or else the operator is taken to give as many rows as all of its inputs have.
	Estimate func(inputs []float64) float64
	// Spread, unless it is nil, tells how the values in one of a source's columns lie. Such a source's Estimate is exact.
	Spread func(column int) Spread

	// These say which Hints it can follow.
	CanKeepFirst, CanSkipOrder, CanMirror, CanKeepRanks, CanUseRanges bool
	// RankColumn holds the numbers that KeepRanks goes by.
	RankColumn int
}

// Spread is what a source knows of a column without reading it. It may be wrong, unless it is Certain.
type Spread struct {
	// Bounds is nil, or the least and the greatest value of a column whose layout is that of ints.
	Bounds *vec.Vector
	// Certain says that no value lies outside the Bounds.
	Certain bool
	// Distinct is about how many different values there are, or 0 if that is unknown.
	Distinct float64
}

// Hints are what rewrites have decided for an operator. If there are any, it is bound again with them.
type Hints struct {
	// KeepFirst, if it is positive, has it give just so many of its first rows.
	KeepFirst int64
	// InSlices has a sort with KeepFirst begin with a Condensing step. No rewrite sets it: it follows from the plan above the sort.
	InSlices bool
	// KeepRanks, if it is positive, has a window give just the rows whose numbers go up to it.
	KeepRanks int64
	// SkipOrder has it give the same rows in no order.
	SkipOrder bool
	// Mirror has a join give the same rows with its left input as the table.
	Mirror bool
	// UseRanges has a join without keys look rows up by the comparisons in its condition.
	UseRanges bool
	// TableIsStored has a join read its table straight from its input's stored result, without a build step.
	TableIsStored bool
	// TableByInput gives a join's build a key without the join's settings.
	TableByInput bool
}

// Exactly is the Estimate of an operator whose number of rows is known.
func Exactly(rows int64) func([]float64) float64 {
	return func([]float64) float64 { return float64(rows) }
}
