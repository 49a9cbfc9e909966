package expr

import (
	"github.com/reprise-flow/reprise/internal/sql/expr/wide"
	"github.com/reprise-flow/reprise/internal/vec"
)

// rescale returns a loop between exact types that rounds off the last `drop` digits, half away from zero, and then
// appends `add` zeros.
func rescale(from, to vec.Type, drop, add int) loop {
	if from.Layout() == vec.LayoutInts && to.Layout() == vec.LayoutInts && max(drop, add) <= vec.NarrowDigits {
		return scaleInts(pow10(drop), pow10(add))
	}
	// Only zero survives more zeros than this.
	factor := wide.Pow10(min(add, vec.MaxDigits))
	return func(out *vec.Vector, args []*vec.Vector, from int) int {
		for i := from; i < out.Len; i++ {
			x := args[0].Unscaled(i)
			ok := true
			if drop > 0 {
				x = wide.DropDigits(x, drop)
			}
			if add > 0 {
				x, ok = wide.Mul(x, factor)
			}
			if !ok || !store(out, i, x) {
				return i
			}
		}
		return out.Len
	}
}

//go:noinline
func scaleInts(divisor, factor int64) loop {
	return func(out *vec.Vector, args []*vec.Vector, from int) int {
		values := args[0].Ints
		results := out.Ints
		valid := boundsOf(out.Type)
		for i := from; i < len(results); i++ {
			x := values[i]
			if divisor > 1 {
				twice := x % divisor * 2
				x = x/divisor + int64(vec.Bit(twice >= divisor)-vec.Bit(twice <= -divisor))
			}
			x, ok := multiply(x, factor)
			if !ok || !valid.holds(x) {
				return i
			}
			results[i] = x
		}
		return out.Len
	}
}

// store sets row i of an int or decimal vector, and reports whether its type holds the value.
func store(out *vec.Vector, i int, x vec.Wide) bool {
	if out.Wides != nil {
		out.Wides[i] = x
	} else {
		var fits bool
		out.Ints[i], fits = wide.Int(x)
		if out.Type == vec.Int {
			return fits
		}
	}
	return wide.Fits(x, int(out.Type.Precision))
}
