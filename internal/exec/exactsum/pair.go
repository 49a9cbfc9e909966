package exactsum

import "math"

// Pair is two doubles that add up to a sum, if Exact is true.
type Pair struct {
	High, Low float64
	Exact     bool
}

// Variance returns the double nearest to (count Σx² - (Σx)²) / (count divisor), from the sums of the values and of the two
// parts of their squares. It works in about 100 bits, and is not sure if those cannot tell which double that is.
func Variance(count, divisor int64, values, nearest, rest Pair) (variance float64, sure bool) {
	// relativeError is over sixteen times what the steps below can lose, as a part of count Σx².
	const relativeError, mostCounted = 0x1p-96, 1 << 26
	if !values.Exact || !nearest.Exact || !rest.Exact || count > mostCounted {
		return 0, false
	}
	n, below := float64(count), float64(count*divisor)
	squares, squaresLow := TwoSum(nearest.High, nearest.Low)
	left := float64(n * squares)
	leftLow := math.FMA(n, squares, -left) + n*(squaresLow+(rest.High+rest.Low))
	sum, sumLow := TwoSum(values.High, values.Low)
	right := float64(sum * sum)
	rightLow := math.FMA(sum, sum, -right) + 2*sum*sumLow
	above, aboveLow := TwoSum(left, -right)
	above, aboveLow = TwoSum(above, aboveLow+(leftLow-rightLow))
	high := above / below
	low := (math.FMA(-high, below, above) + aboveLow) / below
	doubt := left * relativeError / below
	variance = high + (low - doubt)
	return variance, variance > 0 && variance == high+(low+doubt) && left > 1e-200 && left < 1e200
}
