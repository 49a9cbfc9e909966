package accumulate

import (
	"math"
	"math/big"

	"github.com/reprise-flow/reprise/internal/exec/exactsum"
)

// product multiplies by adding logarithms, since multiplying doubles in turn would round differently in each order. The
// logarithms have about 90 bits, so a product that a double can hold comes out exactly. The sums are of the values' binary
// exponents, of the logarithms of their mantissas, and of the negative signs.
var product = statistic{into: []int{0, 1, 1, 2}, terms: productTerms, result: productOf}

func productTerms(terms []float64, _, x float64) {
	clear(terms)
	if math.Signbit(x) {
		terms[3] = 1
	}
	if x == 0 || !(math.Abs(x) <= math.MaxFloat64) {
		terms[0] = math.Log(math.Abs(x)) // infinite or NaN, and these add up as 0, infinity and NaN multiply
		return
	}
	mantissa, exponent := math.Frexp(math.Abs(x))
	if mantissa < math.Sqrt2/2 {
		mantissa *= 2
		exponent--
	}
	logarithm := logNearOne(mantissa)
	terms[0], terms[1], terms[2] = float64(exponent), logarithm.high, logarithm.low
}

var ln2 = twofold{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}

func productOf(_ int64, sums []exactsum.Sum) (float64, bool, error) {
	sign := 1 - 2*math.Mod(sums[2].Value(), 2)
	exponent := sums[0].Value()
	if !(math.Abs(exponent) <= math.MaxFloat64) {
		return sign * math.Exp(exponent), true, nil
	}
	doublings := math.Round(sums[1].Value() / math.Ln2)
	rest := exactValue(&sums[1])
	for _, part := range []float64{ln2.high, ln2.low} {
		rest = minus(rest, times(big.NewFloat(doublings), big.NewFloat(part)))
	}
	// One step of Newton's method corrects the guess to the logarithms' precision.
	near, _ := rest.Float64()
	guess := math.Exp(near)
	ofGuess := logNearOne(guess)
	missing, _ := minus(minus(rest, big.NewFloat(ofGuess.high)), big.NewFloat(ofGuess.low)).Float64()
	const beyondDoubles = 1 << 12
	return sign * math.Ldexp(math.FMA(guess, missing, guess), int(min(max(exponent+doublings, -beyondDoubles), beyondDoubles))), true, nil
}

// twofold is a number of about 100 bits: the sum of two doubles, of which low is at most a rounding error of high.
type twofold struct{ high, low float64 }

// sumOf returns a + b exactly.
func sumOf(a, b float64) twofold {
	high, low := exactsum.TwoSum(a, b)
	return twofold{high, low}
}

func (a twofold) plus(b twofold) twofold {
	sum := sumOf(a.high, b.high)
	return sumOf(sum.high, sum.low+(a.low+b.low))
}

func (a twofold) times(b twofold) twofold {
	nearest, rest := twoProduct(a.high, b.high)
	return sumOf(nearest, math.FMA(a.high, b.low, math.FMA(a.low, b.high, rest)))
}

// divided returns a / b.
func divided(a float64, b twofold) twofold {
	first := a / b.high
	return sumOf(first, math.FMA(-first, b.low, math.FMA(-first, b.high, a))/b.high)
}

// logSeries has the coefficients 2/1, 2/3, 2/5, … of logNearOne.
var logSeries = func() (coefficients [18]twofold) {
	for i := range coefficients {
		coefficients[i] = divided(2, twofold{high: float64(2*i + 1)})
	}
	return coefficients
}()

// logNearOne returns the natural logarithm of x, from about √½ to √2, as 2 (z + z³/3 + z⁵/5 + …) for z = (x−1) / (x+1).
func logNearOne(x float64) twofold {
	z := divided(x-1, sumOf(x, 1))
	squared := z.times(z)
	var sum twofold
	for i := len(logSeries) - 1; i >= 0; i-- {
		sum = sum.times(squared).plus(logSeries[i])
	}
	return sum.times(z)
}
