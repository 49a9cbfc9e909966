package accumulate

import (
	"fmt"
	"math"
	"math/big"

	"github.com/reprise-flow/reprise/internal/exec/exactsum"
	"github.com/reprise-flow/reprise/internal/sql/expr"
)

// This file holds the statistics that follow from sums of powers and products. Their formulas subtract nearly equal
// numbers, so they are worked out without rounding up to the last divisions.

// twoProduct returns the double nearest to a × b, and the rounding error, so that the two add up to it exactly.
func twoProduct(a, b float64) (nearest, rest float64) {
	nearest = float64(a * b) // the conversion keeps the compiler from fusing this with a later addition
	return nearest, math.FMA(a, b, -nearest)
}

// exactly returns a zero with more bits than any sum or product here needs. It takes memory only for those in use.
func exactly() *big.Float { return new(big.Float).SetPrec(1 << 15) }

func whole(n int64) *big.Float         { return exactly().SetInt64(n) }
func times(a, b *big.Float) *big.Float { return exactly().Mul(a, b) }
func minus(a, b *big.Float) *big.Float { return exactly().Sub(a, b) }

// ratio returns the double nearest to a / b, or NaN if b is 0.
func ratio(a, b *big.Float) float64 {
	switch {
	case b.Sign() == 0:
		return math.NaN()
	case a.Sign() == 0:
		return 0
	}
	quotient, _ := new(big.Float).SetPrec(53).Quo(a, b).Float64()
	return quotient
}

// overRoot returns a / √b.
func overRoot(a, b *big.Float) float64 {
	return math.Sqrt(ratio(times(a, a), b)) * float64(a.Sign())
}

// exactValue returns a sum as a number, or nil if it is not finite.
func exactValue(sum *exactsum.Sum) *big.Float {
	var digits big.Int
	power, finite := sum.Exact(&digits)
	if !finite {
		return nil
	}
	if sum.Value() < 0 {
		digits.Neg(&digits)
	}
	value := exactly().SetInt(&digits)
	return value.SetMantExp(value, power)
}

// fromMoments makes a statistic's result of a formula over finite sums.
func fromMoments(function expr.Aggregate, formula func(expr.Aggregate, int64, []*big.Float) (float64, bool)) func(int64, []exactsum.Sum) (float64, bool, error) {
	return func(count int64, sums []exactsum.Sum) (float64, bool, error) {
		values := make([]*big.Float, len(sums))
		for i := range sums {
			if values[i] = exactValue(&sums[i]); values[i] == nil {
				return 0, false, fmt.Errorf("overflow: %s is out of range, since a value is NaN, infinite or too large", function)
			}
		}
		value, known := formula(function, count, values)
		return value, known, nil
	}
}

// centred returns n Σab − Σa Σb, which is n² times the covariance of a and b.
func centred(n, ab, a, b *big.Float) *big.Float { return minus(times(n, ab), times(a, b)) }

// centredSquares is centred for a and itself. A square that underflows counts as 0, which could make that negative.
func centredSquares(n, squares, a *big.Float) *big.Float {
	if spread := centred(n, squares, a, a); spread.Sign() > 0 {
		return spread
	}
	return exactly()
}

// ofPairs returns a statistic of the sums of x, y, xy and, as far as it needs them, x² and y².
func ofPairs(function expr.Aggregate) *statistic {
	into := []int{0, 1, 2, 2, 3, 3, 4, 4}
	if function == expr.CovarPop || function == expr.CovarSamp || function == expr.RegrSXY {
		into = into[:4]
	}
	return &statistic{into: into, result: fromMoments(function, pairFormula), terms: func(terms []float64, y, x float64) {
		terms[0], terms[1] = x, y
		terms[2], terms[3] = twoProduct(x, y)
		if len(terms) > 4 {
			terms[4], terms[5] = twoProduct(x, x)
			terms[6], terms[7] = twoProduct(y, y)
		}
	}}
}

func pairFormula(function expr.Aggregate, count int64, sums []*big.Float) (value float64, known bool) {
	n, x, y := whole(count), sums[0], sums[1]
	xy := centred(n, sums[2], x, y)
	switch function {
	case expr.CovarPop:
		return ratio(xy, times(n, n)), true
	case expr.CovarSamp:
		return ratio(xy, times(n, whole(count-1))), count > 1
	case expr.RegrSXY:
		return ratio(xy, n), true
	default:
	}
	xx, yy := centredSquares(n, sums[3], x), centredSquares(n, sums[4], y)
	switch {
	case function == expr.Corr:
		return overRoot(xy, times(xx, yy)), true
	case function == expr.RegrSlope:
		return ratio(xy, xx), true
	case xx.Sign() == 0:
		return 0, false
	case function == expr.RegrIntercept:
		return ratio(minus(times(y, xx), times(x, xy)), times(n, xx)), true
	case yy.Sign() == 0:
		return 1, true
	}
	return ratio(times(xy, xy), times(xx, yy)), true
}

// ofPowers returns a statistic of the sums of x, x² and, as far as it needs them, x³ and x⁴. Each power takes twice as
// many terms as the one before: terms 2i+1 and 2i+2 add up to term i times x.
func ofPowers(function expr.Aggregate) *statistic {
	into := []int{0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3}
	switch function {
	case expr.SumOfSquares, expr.Sem:
		into = into[:3]
	case expr.Skewness:
		into = into[:7]
	default:
	}
	return &statistic{into: into, result: fromMoments(function, powerFormula), terms: func(terms []float64, _, x float64) {
		terms[0] = x
		for i := range len(terms) / 2 {
			terms[2*i+1], terms[2*i+2] = twoProduct(terms[i], x)
		}
	}}
}

func powerFormula(function expr.Aggregate, count int64, sums []*big.Float) (value float64, known bool) {
	n, x, size := whole(count), sums[0], float64(count)
	second := centredSquares(n, sums[1], x)
	switch function {
	case expr.SumOfSquares:
		return ratio(second, n), true
	case expr.Sem:
		return math.Sqrt(ratio(second, times(n, times(n, n)))), true
	case expr.Skewness:
		return overRoot(central(n, sums), times(second, times(second, second))) * math.Sqrt(size*(size-1)) / (size - 2), count > 2
	default:
	}
	squared := times(second, second)
	// The excess is fourth / second² − 3, for a sample with a correction of its bias.
	fourth, normal := central(n, sums), times(whole(3), squared)
	if function == expr.KurtosisPop {
		return ratio(minus(fourth, normal), squared), second.Sign() > 0
	}
	excess := times(whole(count-1), minus(times(whole(count+1), fourth), times(whole(count-1), normal)))
	return ratio(excess, times(squared, times(whole(count-2), whole(count-3)))), count > 3 && second.Sign() > 0
}

// central returns nᵏ times the central moment of order k, from the sums of the first k powers. That is
// Σ (nx − Σx)ᵏ / n, which it expands by the binomial theorem and works out by Horner's rule.
func central(n *big.Float, sums []*big.Float) *big.Float {
	k := int64(len(sums))
	moment, scale, binomial := whole(1), whole(1), int64(1)
	for j := int64(1); j <= k; j++ {
		binomial = binomial * (k - j + 1) / j
		moment = minus(times(whole(binomial), times(scale, sums[j-1])), times(moment, sums[0]))
		scale = times(scale, n)
	}
	return moment
}
