package accumulate

import (
	"math"
	"math/big"

	"github.com/apache/arrow/go/v17/arrow/decimal128"

	"github.com/reprise-flow/reprise/internal/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Quantile returns where the quantile lies among so many sorted values: at one of them, or a part of the way to the next.
func (f Function) Quantile(count int64) (low int64, part float64) {
	n := float64(count)
	if f.Func == expr.QuantileDisc {
		// Subtracting first absorbs the error of a fraction such as 0.07, which no double is.
		return max(count-int64(n-float64(f.Fraction*n)), 1) - 1, 0
	}
	whole, part := math.Modf((n - 1) * f.Fraction)
	return int64(whole), part
}

// Interpolate returns the one value that lies a part of the way from row 0 to row 1, which need not exist if the part
// is 0. A decimal is cut off towards row 0, and a timestamp is rounded.
func Interpolate(ends *vec.Vector, part float64) *vec.Vector {
	if part == 0 {
		return ends.Slice(0, 1)
	}
	out := vec.New(ends.Type, 1)
	if ends.Type == vec.Double {
		out.Floats[0] = float64(ends.Floats[0]*(1-part)) + float64(ends.Floats[1]*part)
		return out
	}
	low := ends.Unscaled(0).BigInt()
	distance := new(big.Int).Sub(ends.Unscaled(1).BigInt(), low)
	step := new(big.Float).SetPrec(uint(max(distance.BitLen(), 53))).SetInt(distance)
	if step.Mul(step, big.NewFloat(part)); ends.Type.Kind != vec.KindDecimal {
		step.Add(step, big.NewFloat(0.5))
	}
	whole, _ := step.Int(nil)
	if low.Add(low, whole); out.Wides != nil {
		out.Wides[0] = decimal128.FromBigInt(low)
	} else {
		out.Ints[0] = low.Int64()
	}
	return out
}
