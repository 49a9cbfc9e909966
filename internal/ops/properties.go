package ops

// Properties are all that rewrites know of an operator. Bind declares them in its Binder. The zero value promises
// nothing, so no rewrite changes such an operator or what it is given.
type Properties struct {
	// RowWise says that each output row comes from one input row alone, and keeps that row's place in the order.
	RowWise bool
	// KeepsRows says that the operator is RowWise, and gives exactly one row for each.
	KeepsRows bool
	// CanFail says that it computes an expression that may have no result for some row. Giving it more rows, or fewer,
	// could then change whether the run fails.
	CanFail bool
	// IgnoresOrder says that its outputs are the same whatever the order of its inputs.
	IgnoresOrder bool
	// ReadsFirst, if it is positive, is how many of its input's first rows are all that it reads.
	ReadsFirst int64
	// PassesAbove is set by a filter. It reports whether a row could pass whose value in a column of ints is above a number.
	PassesAbove func(column int, number int64) bool
	// Estimate returns about how many rows it gives, from those of its inputs. NaN stands for unknown. If it is nil, the
	// operator is taken to give as many rows as all of its inputs have.
	Estimate func(inputs []float64) float64

	// These say which Hints it can follow.
	CanKeepFirst, CanSkipOrder, CanMirror, CanKeepRanks, CanUseRanges bool
	// RankColumn holds the numbers that KeepRanks goes by.
	RankColumn int
}

// Hints are what rewrites have decided for an operator. If there are any, it is bound again with them.
type Hints struct {
	// KeepFirst, if it is positive, has it give just so many of its first rows.
	KeepFirst int64
	// KeepRanks, if it is positive, has a window give just the rows whose numbers go up to it.
	KeepRanks int64
	// SkipOrder has it give the same rows in no order.
	SkipOrder bool
	// Mirror has a join give the same rows with its left input as the table.
	Mirror bool
	// UseRanges has a join without keys look rows up by the comparisons in its condition.
	UseRanges bool
}

// Part is the Estimate of an operator that keeps about a part of its rows.
func Part(part float64) func([]float64) float64 {
	return func(inputs []float64) float64 { return inputs[0] * part }
}

// Exactly is the Estimate of an operator whose number of rows is known.
func Exactly(rows int64) func([]float64) float64 {
	return func([]float64) float64 { return float64(rows) }
}
