package accumulate

import (
	"math"
	"math/big"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// quantiles collects results. Each is two neighbouring values, low and high, and the fraction of the way from one to
// the other at which the quantile lies.
type quantiles struct {
	Function
	low, high *Picks
	parts     []float64
}

func newQuantiles(f Function) *quantiles {
	return &quantiles{Function: f, low: NewPicks(f.Type), high: NewPicks(f.Type)}
}

func (q *quantiles) addNull() {
	q.low.AddNull()
	q.high.AddNull()
	q.parts = append(q.parts, 0)
}

// take returns the results, and starts anew.
func (q *quantiles) take() *vec.Vector {
	out := between(q.low.Take(), q.high.Take(), q.parts)
	q.parts = q.parts[:0]
	return out
}

// rankedQuantiles is quantiles for values that are given by their ranks.
type rankedQuantiles struct {
	low, high []int64
	parts     []float64
	nulls     []int
}

func (q *rankedQuantiles) add(low, high int64, part float64) {
	q.low = append(q.low, low)
	q.high = append(q.high, high)
	q.parts = append(q.parts, part)
}

func (q *rankedQuantiles) addNull() {
	q.nulls = append(q.nulls, len(q.parts))
	q.add(0, 0, 0)
}

// take returns the results, and starts anew.
func (q *rankedQuantiles) take(t vec.Type) *vec.Vector {
	out := between(ofRanks(t, slices.Clone(q.low)), ofRanks(t, q.high), q.parts)
	for _, row := range q.nulls {
		setNull(out, row)
	}
	*q = rankedQuantiles{q.low[:0], q.high[:0], q.parts[:0], q.nulls[:0]}
	return out
}

// between moves each row of low its part of the way to high, and returns low.
func between(low, high *vec.Vector, parts []float64) *vec.Vector {
	for i, part := range parts {
		if part > 0 {
			interpolate(low, high, i, part)
		}
	}
	return low
}

// place returns where the quantile lies among count sorted values: at index low, plus a fraction of the way to the
// next.
func (f Function) place(count int64) (low int64, part float64) {
	n := float64(count)
	if f.Func == expr.QuantileDisc {
		// Counting from the top absorbs the rounding error of a fraction such as 0.07, which a double cannot hold
		// exactly.
		return max(count-int64(n-float64(f.Fraction*n)), 1) - 1, 0
	}
	whole, part := math.Modf((n - 1) * f.Fraction)
	return int64(whole), part
}

// interpolate moves row i of out the fraction part of the way to row i of high. The distance moved is truncated for a
// decimal, and rounded for a timestamp.
func interpolate(out, high *vec.Vector, i int, part float64) {
	if out.Type == vec.Double {
		out.Floats[i] = float64(out.Floats[i]*(1-part)) + float64(high.Floats[i]*part)
		return
	}
	low := out.Unscaled(i)
	half := 0.5 * float64(vec.Bit(out.Type.Kind != vec.KindDecimal))
	low = low.Add(partOf(high.Unscaled(i).Sub(low), part, half))
	if out.Wides != nil {
		out.Wides[i] = low
	} else {
		out.Ints[i] = int64(low.LowBits())
	}
}

// partOf returns floor(distance × part + half). Both distance and the result are unsigned.
func partOf(distance vec.Wide, part, half float64) vec.Wide {
	if distance.HighBits() == 0 && distance.LowBits() < 1<<53 {
		return decimal128.FromU64(uint64(float64(float64(distance.LowBits())*part) + half))
	}
	whole := new(big.Int).SetUint64(uint64(distance.HighBits()))
	whole.Add(whole.Lsh(whole, 64), new(big.Int).SetUint64(distance.LowBits()))
	step := new(big.Float).SetPrec(uint(whole.BitLen())).SetInt(whole)
	step.Add(step.Mul(step, big.NewFloat(part)), big.NewFloat(half)).Int(whole)
	low := new(big.Int).And(whole, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	return decimal128.New(int64(whole.Rsh(whole, 64).Uint64()), low)
}
